-- Who buys between the cut-off and the horizon, new customers included. A training period takes a sample of them,
-- which bounds its time and memory.
-- reads: future
-- key: customer
-- cache: content
-- column purchases: how many the customer made before the cut-off
with members as (
    select distinct customer
    from {{ ref('ground_truth') }}
    order by md5_number_lower(customer::varchar), customer
    limit {{ (80000 * ranker.effort) | int if training else none }}
)

select
    customer,
    coalesce(totals.purchases, 0) as purchases,
    details.age as customer_age,
    segment_of(details.age, details.segment) as segment
from members
left join {{ ref('purchase_totals') }} as totals using (customer)
left join {{ ref('customer_details') }} as details using (customer)
