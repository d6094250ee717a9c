-- The lists with real ids and the articles' names, one row for each slot.
-- kind: view
select
    customer,
    customers.customer_id,
    slots.* exclude (customer),
    customers.* exclude (customer, customer_id)
from {{ ref('export_slots') }} as slots
inner join {{ ref('export_customers') }} as customers using (customer)
order by customer, slots.rank
