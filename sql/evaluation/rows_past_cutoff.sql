-- The models that should end before the cut-off and do not, as after an edit to a copy's filter. No rows if all do.
with last_days as (
    select
        'sales' as model,
        max(day) as last_day
    from {{ ref('sales') }}
    union all
    select
        'events' as model,
        max(day) as last_day
    from {{ ref('events') }}
    union all
    select
        'returns' as model,
        max(day) as last_day
    from {{ ref('returns') }}
)

select model
from last_days
where last_day >= {{ cutoff }}
