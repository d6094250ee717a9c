-- The windows that fit this shop's history. One row.
-- column history_days: the age of the log, leaving out its oldest thousandth, which may be stray dates
-- column idle_days: days with no sale just before the cut-off
-- column recent_days: the window that says what sells now: a week, or as long as it takes to sell 2,000 items
-- column memory_days: the window that pairs and vectors are learned from: a year, or the last 2 M sales
-- column breadth: the factor on each source's limit: 1, and from 0.3 in a shop with 200,000 customers or more
with running_totals as (
    select
        ({{ cutoff }} - day)::integer as age,
        later as newer,
        sum(purchases) over () as total
    from {{ ref('daily_purchases') }}
),

spans as (
    select
        coalesce(max(age) filter (newer < 0.999 * total), 1) as history_days,
        coalesce(min(age) - 1, 0) as idle_days,
        max(total) as purchases,
        max(age) filter (newer < 2000) as enough_days,
        max(age) filter (newer < 2000000) as plenty_days
    from running_totals
)

select
    history_days,
    idle_days,
    coalesce(purchases, 0)::bigint as purchases,
    coalesce({{ ranker.recent_days }}, greatest(idle_days + 7, least(enough_days, idle_days + 91))) as recent_days,
    coalesce({{ ranker.memory_days }}, greatest(least(idle_days + 365, plenty_days), idle_days + 28)) as memory_days,
    coalesce(
        {{ ranker.breadth }},
        if(
            (select count(*) from {{ ref('purchase_totals') }}) < 200000,
            1,
            least(0.3 * sqrt({{ [ranker.effort, 1] | max }}), 0.9)
        )
    )::double as breadth
from spans
