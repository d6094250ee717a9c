-- The periods that the trees learn from, back to back up to the cut-off. A short log gets shorter ones than the
-- horizon, and a quiet shop longer ones. There are enough to hold 80,000 purchases, from 4 to 16. Where a period has
-- 100,000 there is one more than `ranker.effort`, and a log that is too small to gain from more gets as few as 2.
-- key: cutoff
-- column horizon: its length in days
with recent_totals as (
    select
        count(distinct(customer, age)) as visits,
        count(*) as purchases
    from {{ ref('history') }}
    where day >= (select {{ cutoff }} - idle_days - 56 from {{ ref('shop_profile') }})
),

daily_rates as (
    select
        profile.idle_days,
        profile.purchases + (select count(*) from {{ ref('events') }}) as lines,
        profile.history_days - profile.idle_days as days,
        greatest(recent_totals.visits, 1) / least(days, 56) as visits_per_day,
        greatest(recent_totals.purchases, 1) / least(days, 56) as purchases_per_day
    from {{ ref('shop_profile') }} as profile
    cross join recent_totals
),

sized as (
    select
        *,
        greatest(1, least(days // 4, {{ horizon }} * least(4, ceil(200 / (visits_per_day * {{ horizon }})))))::integer
            as horizon,
        coalesce(
            {{ ranker.periods }},
            least(
                16,
                if(
                    purchases_per_day * horizon > 1e5,
                    1 + ceil({{ ranker.effort }}),
                    greatest(4, ceil(80000 / (purchases_per_day * horizon)))
                ),
                2 + sqrt(lines) // 30
            )
        ) as periods
    from daily_rates
)

select
    {{ cutoff }} - (idle_days + horizon * back)::integer as cutoff,
    horizon
from sized
cross join generate_series(1, 104) as steps (back)
where back <= periods and (back = 1 or horizon * back < days)
