-- The customer's own articles by decayed count: each day with a purchase counts 1 / sqrt(its age).
with purchase_days as (
    select distinct
        customer,
        article,
        age
    from {{ ref('customer_history') }}
)

select
    customer,
    article,
    sum((1 / sqrt(age))::decimal(18, 9))::double as score,
    'own_purchases' as source
from purchase_days
group by customer, article
