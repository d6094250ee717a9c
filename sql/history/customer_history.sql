-- The purchases of the customers being scored.
-- kind: view
select
    customer,
    article,
    age,
    time,
    line,
    quantity,
    price,
    channel
from {{ ref('history') }}
semi join {{ ref('customers') }} using (customer)
