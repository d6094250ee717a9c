-- A seeded sample of 8 purchases.
-- kind: view
select
    time,
    customer,
    article,
    quantity,
    price,
    channel
from {{ ref('sales') }}
order by hash(line, {{ seed }})
limit 8
