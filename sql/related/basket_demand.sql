-- How each article that sold in the last year sells now.
-- key: article
-- publish: table
-- column demand: its sales, each counted less with the square of its age
select
    article,
    sum(round(1e9 / (1 + (age / 5) ** 2))) / 1e9 as demand
from {{ ref('sales') }}
where day >= (select max(daily.day) - 365 from {{ ref('daily_purchases') }} as daily)
group by article
