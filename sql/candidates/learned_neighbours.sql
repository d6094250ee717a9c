-- The active articles that the customer is likeliest to buy for the first time, by the two-tower model.
-- key: customer, article
-- places: 60
-- kind: view
select * exclude (pool)
from {{ ref('ranker_nearest') }}
semi join {{ ref('customer_breadth') }} using (customer)
where pool = 0
