-- What other customers bought right after the customer's latest purchases.
-- key: customer, article
-- places: 20
-- kind: view
select
    customer,
    article,
    successor_score as score
from {{ ref('customer_successors') }}
