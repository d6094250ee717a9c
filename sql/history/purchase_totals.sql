-- How many purchases each customer made before the cut-off, if any.
select
    customer,
    count(*)::integer as purchases
from {{ ref('history') }}
group by customer
