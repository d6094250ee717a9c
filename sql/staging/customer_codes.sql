-- A dense code for each customer, in the order of their first purchase or other event; then those who are only named.
-- publish: table
-- column first_day: the day of the first purchase; null if there is none
-- column named: is in the customers file or in Kaggle's sample submission
-- column first_seen: the day of the first purchase or other event
with distinct_customers as (
    select
        customer_id,
        first_seen,
        first_day
    from {{ ref('log_customers') }}
    union all by name
    select
        customer_id,
        true as named
    from {{ ref('named_customers') }}
)

select
    (row_number() over (order by min(first_seen) nulls last, customer_id) - 1)::integer as customer,
    customer_id,
    min(first_day) as first_day,
    count(named) > 0 as named,
    min(first_seen).time::date as first_seen
from distinct_customers
group by customer_id
order by customer
