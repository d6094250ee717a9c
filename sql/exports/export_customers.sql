-- The customers whom every export and audience may hold. To filter them all, as by consent, eject this model.
-- kind: view
select
    customer,
    codes.customer_id
from {{ ref('everybody') }}
inner join {{ ref('customer_codes') }} as codes using (customer)
left join {{ ref('customer_details') }} as details using (customer)
