-- The log's rows with codes for ids. An id with no purchase or other event has no code.
-- kind: view
with articles as (
    select
        log_articles.given_id,
        codes.article
    from {{ ref('log_articles') }} as log_articles
    inner join {{ ref('article_codes') }} as codes using (article_id)
)

select
    lines.*,
    lines.time::date as day,
    customers.customer,
    articles.article
from {{ ref('deduplicated_lines') }} as lines
left join {{ ref('customer_hashes') }} as customers on lines.customer_hash = customers.customer_hash
left join articles on lines.article_id = articles.given_id
