-- The first and the last day of the log, stray dates aside.
-- publish: table
select
    min(day) as first_day,
    max(day) as last_day
from {{ ref('log_days') }}
where not stray
