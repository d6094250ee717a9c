-- A seeded sample of 10 customers, preferring those with 6 to 24 purchases and one in the last 30 days.
-- kind: view
-- column draw: the position in the sample
with recent_buyers as (
    select customer
    from {{ ref('history') }}
    where age <= 30
),

customer_sample as (
    select
        customer,
        (
            purchases not between 6 and 24,
            customer not in (select recent_buyers.customer from recent_buyers),
            hash(customer, {{ seed }})
        ) as sort_key
    from {{ ref('everybody') }}
    where purchases > 0
    order by sort_key
    limit 10
)

select
    customer,
    row_number() over (order by sort_key) as draw
from customer_sample
