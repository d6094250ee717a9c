-- The lists given to `hmrec score` or `hmrec lift`, with codes. An id matches exactly, or else as the same number.
-- A customer or an article that the shop does not know is null.
-- kind: view
select
    lists.*,
    coalesce(exact_customers.customer, numbered_customers.customer) as customer,
    coalesce(exact_articles.article, numbered_articles.article) as article
from {{ ref('external_lists') }} as lists
left join {{ ref('customer_codes') }} as exact_customers using (customer_id)
left join {{ ref('customer_numbers') }} as numbered_customers
    on as_number(lists.customer_id) = numbered_customers.number
left join {{ ref('article_codes') }} as exact_articles using (article_id)
left join {{ ref('article_numbers') }} as numbered_articles on as_number(lists.article_id) = numbered_articles.number
