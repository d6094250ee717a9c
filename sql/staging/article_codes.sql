-- A dense code for each article, in the order of its first purchase or other event; then those that only the
-- catalogue has.
-- key: article_id
-- publish: table
-- column first_day: the day of the first purchase, guests' included; null if there is none
-- column first_seen: the day of the first purchase or other event
-- column sale_order: 1 for the article that was sold first
with distinct_articles as (
    select
        article_id,
        min(first_purchase) as first_purchase,
        min(least(first_purchase, first_event)) as first_row
    from (
        from {{ ref('log_articles') }}
        union all by name
        from {{ ref('listed_articles') }}
    )
    group by article_id
)

select
    (row_number() over (order by first_row nulls last, article_id) - 1)::integer as article,
    article_id,
    first_purchase.time::date as first_day,
    first_row.time::date as first_seen,
    row_number() over (order by first_purchase nulls last, article_id)::integer as sale_order
from distinct_articles
order by article
