-- Where each customer buys, over their whole history.
-- key: customer
-- column channel_preference: how much more than other customers this one buys in the main channel
select
    customer,
    (0.6 * (avg((history.channel = main.channel)::integer) - any_value(main.share)))::float as channel_preference
from {{ ref('customer_history') }} as history
cross join {{ ref('channel_mix') }} as main
where main.share < 1
group by customer
