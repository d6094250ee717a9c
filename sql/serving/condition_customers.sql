-- What conditions with `customer.COLUMN` see of each customer in the customers file. Customer -1 stands for all
-- others, whose columns are null.
-- column customer_key: the first customer who has the same values in the columns that those conditions name
-- column attributes: those columns
with customer_values as (
    select
        customer,
        struct_pack(
            {% for column in rules.customer_columns %}
            {{ column | identifier }},
            {% endfor %}
            _is_customer := true  -- a struct needs a field
        ) as attributes
    from (
        from {{ ref('customer_details') }}
        union all by name
        select -1 as customer
    )
)

select
    *,
    min(customer) over (partition by attributes) as customer_key
from customer_values
