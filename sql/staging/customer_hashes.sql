-- The customer code for each customer hash of the log.
select
    log_customers.customer_hash,
    codes.customer
from {{ ref('log_customers') }} as log_customers
inner join {{ ref('customer_codes') }} as codes using (customer_id)
