-- Each customer's last n purchases before a day: from last_purchases_at('2020-09-01', n := 5).
-- arguments: as_of, n := {{ product2vec.last_n }}
select
    customer_codes.customer_id,
    latest.recency,
    article_codes.article_id,
    catalogue.name,
    latest.age
from {{ ref('last_purchases') }} as latest
inner join {{ ref('customer_codes') }} as customer_codes using (customer)
inner join {{ ref('article_codes') }} as article_codes using (article)
inner join {{ ref('catalogue') }} as catalogue using (article)
where latest.recency <= n
order by customer, latest.recency
