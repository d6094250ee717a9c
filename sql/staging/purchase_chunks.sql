-- The times at which `purchases` is split into chunks of about six million rows, each of which is sorted in memory.
with numbered as (
    select
        day,
        (sum(lines) over (order by day desc) - 1) // 6000000 as chunk,
        (sum(lines) over () - 1) // 6000000 as earliest_chunk
    from {{ ref('log_days') }}
)

select min(day)::timestamp as time
from numbered
where chunk < earliest_chunk
group by chunk
