-- Each article's usual recent price before the cut-off: the median of its last 15 sales within 28 days of the latest.
-- Guests often pay other prices, so their sales count only where no customer has bought the article for 90 days.
-- kind: view
-- publish: view
with priced_sales as not materialized (
    select *
    from {{ ref('sales') }}
    where price > 0
),

latest as (
    select
        article,
        max(day) filter (customer is not null) as last_customer_day,
        coalesce(max(day) - last_customer_day > 90, true) as counts_guests,
        if(counts_guests, max(day), last_customer_day) as last_day
    from priced_sales
    group by article
),

recent as (
    select
        article,
        max_by(price, (time, line), 15) as prices
    from priced_sales
    inner join latest using (article)
    where day > latest.last_day - 28 and (customer is not null or latest.counts_guests)
    group by article
)

select
    article,
    list_aggregate(prices, 'quantile_disc', 0.5)::varchar::double as price  -- by way of text, so that 4.95 stays 4.95
from recent
