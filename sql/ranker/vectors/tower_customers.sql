-- The attributes of the customers that the two-tower model trains on.
-- kind: view
-- column tokens: a hash of each attribute
select
    customer,
    customer_tokens(customer_age, segment) as tokens
from {{ ref('known_customers') }}
