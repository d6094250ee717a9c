-- The purchases with which each candidate is compared: about the latest 50 of each customer are used.
-- kind: view
from {{ ref('ranker_profiles') }}
semi join {{ ref('customer_breadth') }} using (customer)
where age <= (select ranking.days from {{ ref('ranking_window') }} as ranking)
