-- Every purchase that belongs to a basket: a customer's purchases of one day, or a guest's order. A guest's
-- order is known by its store, and by its id or else its time of day.
-- reads: future
-- kind: view
-- column basket: a hash that the purchases of one basket share
select
    purchases.*,
    hash(day, customer, if(customer is null, concat(coalesce(order_id, time::varchar), store), null)) as basket
from {{ ref('purchases') }} as purchases
left join {{ ref('guest_stores') }} as stores using (line)
where customer is not null or order_id is not null or time != day
