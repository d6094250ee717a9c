-- One row for each customer, with an id and a name for each slot: for a mail tool's merge fields.
-- kind: view
with lists as (
    select
        customer,
        list_sort(list(struct_pack(rank, article_id, name))) as slots
    from {{ ref('export_slots') }}
    group by customer
)

select
    customer,
    customers.customer_id,
    {% for rank in range(1, k + 1) %}
    lists.slots[{{ rank }}].article_id as {{ ('article_id_' ~ rank) | identifier }},
    lists.slots[{{ rank }}].name as {{ ('name_' ~ rank) | identifier }},
    {% endfor %}
    customers.* exclude (customer, customer_id)
from lists
inner join {{ ref('export_customers') }} as customers using (customer)
order by customer
