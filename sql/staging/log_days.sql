-- The days that have purchases.
-- key: day
-- column stray: one of a few purchases that a long gap cuts off from all others, so probably a wrong date
with days as (
    select
        time::date as day,
        count(*) as lines
    from {{ ref('deduplicated_lines') }}
    where reason is null
    group by all
),

positioned_days as (
    select
        *,
        day - lag(day) over by_day as days_since_previous,
        lead(day) over by_day - day as days_to_next,
        sum(lines) over by_day as lines_so_far,
        sum(lines) over () as total,
        total - lines_so_far + lines as lines_from_here,
        count(*) over by_day as days_so_far,
        count(*) over () - days_so_far + 1 as days_from_here,
        -- Stray rows are up to 1 %, but less than half of a usual day, so that a real week after a pause is not.
        greatest(least(total // 5, 2), least(total // 100, median(lines) over () / 2)) as max_stray_count
    from days
    window by_day as (order by day)
),

long_gap as (
    select
        greatest(
            case when max(total) < 50 then 300 when max(total) < 200 then 21 else 7 end,
            5
            * quantile_disc(days_since_previous, 0.9) filter (
                where least(lines_so_far - lines, lines_from_here) > max_stray_count and days_since_previous <= 365
            )
        ) as days
    from positioned_days
),

-- Many purchases are cut off too if they have a stand-in date such as 2099-12-31, or a wrong century.
gaps as (
    select
        day,
        lines,
        (lines_from_here <= max_stray_count and days_since_previous > long_gap.days)
        or (2 * lines_from_here < total and days_since_previous > if(days_from_here <= 2, 365, 3650)) as begins_strays,
        (lines_so_far <= max_stray_count and days_to_next > greatest(long_gap.days, if(total < 200, 300, 30)))
        or (2 * lines_so_far < total and days_to_next > 3650) as ends_strays
    from positioned_days
    cross join long_gap
)

select
    day,
    lines,
    coalesce(
        bool_or(begins_strays) over (order by day asc) or bool_or(ends_strays) over (order by day desc), false
    ) as stray
from gaps
order by day
