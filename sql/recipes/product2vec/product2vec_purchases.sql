-- The customer's last purchases, as many as product2vec.last_n.
-- kind: cached
select
    customer,
    article,
    recency
from {{ ref('last_purchases') }}
where recency <= {{ product2vec.last_n }}
