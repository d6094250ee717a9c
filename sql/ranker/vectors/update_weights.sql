-- How the samples that update the base model are spread over the days. A purchase's weight falls with the number
-- of later ones, over a span that covers those since the base model's cut-off, and at most 250,000. A short span
-- gets up to five passes.
-- key: age
-- column weight: how likely a purchase of this age is to be sampled
-- column sample_count: the number of samples that the day adds to the training
with spans as (
    select
        least(
            250000,
            greatest(
                sum(purchases) / 5,
                sum(purchases) filter (
                    day >= (select max(base.cutoff) from {{ ref('tower_budget', over='base_period') }} as base)
                )
            )
        ) as span
    from {{ ref('daily_purchases') }}
)

select
    ({{ cutoff }} - daily.day)::integer as age,
    (1 / (1 + (daily.later / spans.span) ** 2))::float as weight,
    (least(5, 500000 / spans.span) * budget.factor * daily.purchases * weight)::bigint as sample_count
from {{ ref('daily_purchases') }} as daily
cross join spans
cross join {{ ref('tower_budget') }} as budget
where daily.later < 5 * spans.span
