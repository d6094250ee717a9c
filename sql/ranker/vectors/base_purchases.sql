-- What the base model learns from: the whole history of as many customers as its samples can cover.
-- kind: view
select
    customer,
    article,
    age
from {{ ref('history') }}
where
    hash(customer) % 1000 < (
        select 1200 * greatest(budget.base_sample_count, 1e6) / profile.purchases
        from {{ ref('tower_budget') }} as budget
        cross join {{ ref('shop_profile') }} as profile
    )
