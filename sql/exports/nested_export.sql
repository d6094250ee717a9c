-- One row for each customer, with the list as an array.
-- kind: view
-- column recommendations: rank, article_id, name, score and source of each slot, best first
with nested as (
    select
        customer,
        list_sort(list(struct_pack(*columns(* exclude (customer))))) as recommendations
    from {{ ref('export_slots') }}
    group by customer
)

select
    customer,
    customers.customer_id,
    nested.recommendations,
    customers.* exclude (customer, customer_id)
from nested
inner join {{ ref('export_customers') }} as customers using (customer)
order by customer
