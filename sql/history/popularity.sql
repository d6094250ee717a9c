-- How much each article sells now: a sale counts 1 / its age in days.
-- key: article
-- publish: view
select
    article,
    sum((1 / age)::decimal(18, 12))::double as popularity  -- decimal, so the order of adding does not matter
from {{ ref('sales') }}
where age <= {{ popular.days }}
group by article
