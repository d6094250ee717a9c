-- How recently and how much each customer has bought, for an export's --where and --with.
-- kind: view
-- column days_since_last_purchase: at the cut-off; yesterday is 1, and null stands for no purchase
-- column purchase_count: the customer's purchases before the cut-off, one for each line of the log
with last_purchase as (
    select
        customer,
        min(age) as days_since_last_purchase
    from {{ ref('history') }}
    group by customer
)

select
    customer,
    last_purchase.days_since_last_purchase,
    everybody.purchases as purchase_count
from {{ ref('everybody') }} as everybody
left join last_purchase using (customer)
