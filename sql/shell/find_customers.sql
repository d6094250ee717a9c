-- The shop's customers for some ids, though these may be written 17850 for 17850.0: from find_customers(['17850']).
-- arguments: given_ids
select
    requested.given_id,
    codes.customer,
    codes.customer_id
from (select distinct unnest(given_ids::varchar[]) as given_id) as requested
left join {{ ref('customer_codes') }} as exact on folded_id(requested.given_id) = exact.customer_id
left join {{ ref('customer_numbers') }} as numbers on as_number(requested.given_id) = numbers.number
inner join {{ ref('customer_codes') }} as codes on coalesce(exact.customer, numbers.customer) = codes.customer
