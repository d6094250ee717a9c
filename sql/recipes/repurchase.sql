-- The customer's own articles, window by window: the most bought first, then the first bought.
-- column score: 1 / the article's rank in that order
with windows as (
    select
        age,
        min(days) as window_days
    from unnest({{ repurchase.windows }}::integer[]) as ends (days)
    cross join generate_series(1, days) as ages (age)
    group by age
),

windowed as (
    select
        customer,
        article,
        windows.window_days,
        count(*) as purchases,
        min((time, line)) as first_bought
    from {{ ref('customer_history') }}
    inner join windows using (age)
    where age <= {{ repurchase.windows | max | default(0) }}
    group by all
),

newest as (
    select *
    from windowed
    qualify window_days = min(window_days) over (partition by customer, article)
)

select
    customer,
    article,
    1 / row_number() over (partition by customer order by window_days asc, purchases desc, first_bought asc) as score,
    'repurchase' as source
from newest
