-- The customers for whom `hmrec show` runs a per-customer node if it is given none.
select customer
from coded.sampled_customers
order by draw
limit 3
