-- The number of purchases in each day, week and month that had any. Weeks begin on Monday.
-- kind: view
-- column unit: day, week or month
-- column is_whole: the log covers it from its first day to its last
with days as (
    select
        *,
        min(day) over () as log_start,
        max(day) over () as log_end
    from {{ ref('daily_purchases') }}
)

select
    units.unit,
    date_trunc(units.unit, days.day)::date as first_day,
    sum(days.purchases)::bigint as purchases,
    first_day >= min(days.log_start) and first_day + ('1 ' || units.unit)::interval <= max(days.log_end) + 1 as is_whole
from days
cross join unnest(['day', 'week', 'month']) as units (unit)
group by units.unit, first_day
