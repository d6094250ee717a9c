-- The cut-off at which the two-tower model is trained on the whole history. One row. It is the latest point of a
-- 28-day grid up to the first training period, so that later builds reuse the model. Where that would leave out a
-- third of the purchases, it is the first training period's own cut-off.
-- column horizon: 0, because nothing is predicted from this cut-off
with cutoffs as (
    select
        min(cutoff) as first_cutoff,
        first_cutoff - ((first_cutoff - date '0001-01-01') % 28)::integer as grid_cutoff
    from {{ ref('training_periods') }}
)

select
    if(
        3 * sum(daily.purchases) filter (daily.day < grid_cutoff)
        >= 2 * sum(daily.purchases) filter (daily.day < first_cutoff),
        grid_cutoff,
        first_cutoff
    ) as cutoff,
    0 as horizon
from cutoffs
left join {{ ref('daily_purchases') }} as daily on true
group by first_cutoff, grid_cutoff
