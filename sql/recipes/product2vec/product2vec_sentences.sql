-- Each customer's last purchases, oldest first: a sentence whose words are articles.
-- kind: view
select
    customer,
    article
from {{ ref('product2vec_purchases', over='everybody') }}
qualify count(*) over (partition by customer) >= {{ product2vec.min_length }}
order by customer asc, recency desc
