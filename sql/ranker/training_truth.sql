-- The labels: what the buyers that are trained on bought in their period.
-- column importance: more for a customer who bought few articles, as in the metric
select
    customer,
    article,
    1 / sqrt(least(count(*) over (partition by customer), 12)) as importance
from {{ ref('ground_truth') }}
semi join {{ ref('customer_breadth') }} using (customer)
