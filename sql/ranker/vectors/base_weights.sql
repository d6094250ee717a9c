-- How the base model's samples are spread over the days: all purchases are equally likely.
-- kind: view
-- column weight: how likely a purchase of this age is to be sampled
-- column sample_count: the number of samples that the day adds to the training
select
    ({{ cutoff }} - daily.day)::integer as age,
    1.0::float as weight,
    (budget.base_sample_count * daily.purchases / sum(daily.purchases) over ())::bigint as sample_count
from {{ ref('daily_purchases') }} as daily
cross join {{ ref('tower_budget') }} as budget
