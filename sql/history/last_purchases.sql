-- Each customer's purchases from the latest back. The last n are those with `recency` up to n.
-- kind: view
-- publish: view
-- column recency: 1 for the customer's latest purchase
select
    customer,
    article,
    age,
    row_number() over (partition by customer order by time desc, line desc) as recency
from {{ ref('customer_history') }}
