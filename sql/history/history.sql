-- The purchases before the cut-off that have a customer.
-- kind: view
-- publish: view
select *
from {{ ref('sales') }}
where customer is not null
