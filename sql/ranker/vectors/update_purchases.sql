-- What an update of the base model learns from: the latest purchases, and about 40 earlier ones by each of their
-- customers. Those are taken by date, as if the customer bought at an even rate, which needs no sort.
-- kind: view
with bounds as (
    select max(age) as max_age
    from {{ ref('update_weights') }}
),

recent_customers as (
    select
        totals.customer,
        bounds.max_age + 40.0 * profile.history_days / totals.purchases as max_age
    from {{ ref('purchase_totals') }} as totals
    semi join (
        from {{ ref('history') }}
        where day >= (select {{ cutoff }} - bounds.max_age from bounds)
    ) using (customer)
    cross join bounds
    cross join {{ ref('shop_profile') }} as profile
)

select
    customer,
    history.article,
    history.age
from {{ ref('history') }} as history
inner join recent_customers using (customer)
where history.age <= recent_customers.max_age
