-- The number of purchases on each day that had any, guests' too.
-- key: day
-- column later: the purchases on the days after it, up to the cut-off
select
    day,
    count(*) as purchases,
    (sum(count(*)) over (order by day desc) - count(*))::bigint as later
from {{ ref('sales') }}
group by day
