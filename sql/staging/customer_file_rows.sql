-- The row of the customers file that describes each customer in it.
select
    codes.customer,
    named.file_row
from {{ ref('named_customers') }} as named
inner join {{ ref('customer_codes') }} as codes using (customer_id)
