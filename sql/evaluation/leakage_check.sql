-- Signs that the lists given to `hmrec score` were made after their period began. One row.
-- column foreseen_customers: the customers with a list who were not known before the cut-off
select count(distinct lists.customer) as foreseen_customers
from {{ ref('file_lists') }} as lists
anti join {{ ref('everybody') }} using (customer)
