-- The purchases from which the customers' vectors are made. The two-tower model uses about the latest 50 of each.
select
    customer,
    article,
    age
from {{ ref('customer_history') }}
