-- The size of the shop before the cut-off, in one row.
-- kind: view
-- column purchases: lines of the log, guests' too
-- column customers: those with a purchase
-- column articles: those with a purchase
select
    min(day) as first_day,
    max(day) as last_day,
    sum(purchases)::bigint as purchases,
    (select count(nullif(everybody.purchases, 0)) from {{ ref('everybody') }} as everybody) as customers,
    (select count(*) from {{ ref('article_totals') }}) as articles
from {{ ref('daily_purchases') }}
