-- The age and segment of each customer with a purchase before the cut-off.
-- reads: past
-- cache: content
select
    customer,
    details.age as customer_age,
    segment_of(details.age, details.segment) as segment
from {{ ref('customer_codes') }} as codes
left join {{ ref('customer_details') }} as details using (customer)
where codes.first_day < {{ cutoff }}
