-- The customers whose id is a number that no other customer's is, so that 17850 finds 17850.0.
-- kind: view
-- publish: view
-- column number: the id without leading zeros or .0
select
    as_number(customer_id) as number,
    min(customer) as customer
from {{ ref('customer_codes') }}
where number is not null
group by number
having count(*) = 1
