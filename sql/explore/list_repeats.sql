-- The share of repeat purchases in the lists. One row. A large shop counts every nth customer, about 50,000 of them.
-- kind: view
-- column repeat_share: the share of slots that hold something that the customer has bought before
with customer_sample as (
    select customer
    from {{ ref('everybody') }}
    where customer >= 0
    qualify row_number() over (order by customer) % (1 + count(*) over () // 50000) = 0
),

purchased_pairs as (
    select distinct
        customer,
        article
    from {{ ref('history') }}
    semi join customer_sample using (customer)
)

select count(purchased_pairs.customer) / nullif(count(*), 0) as repeat_share
from {{ ref('recommendations') }}
semi join customer_sample using (customer)
left join purchased_pairs using (customer, article)
