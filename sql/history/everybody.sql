-- All who get a list: each customer with a purchase before the cut-off, or with an event if the recipe reads those;
-- each one named in a customers file; and customer -1, whose list is the cold-start list.
-- reads: past
-- publish: table
-- cache: content
-- column purchases: how many the customer made before the cut-off
with members as (
    select customer
    from {{ ref('customer_codes') }}
    where named or first_day < {{ cutoff }} or (first_seen < {{ cutoff }} and {{ 'events' in used }})
    union all
    select -1 as customer
)

select
    customer,
    coalesce(totals.purchases, 0) as purchases,
    details.age as customer_age,
    segment_of(details.age, details.segment) as segment
from members
left join {{ ref('purchase_totals') }} as totals using (customer)
left join {{ ref('customer_details') }} as details using (customer)
