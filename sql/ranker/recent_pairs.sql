-- Who bought what within the ranker's memory.
-- column age: days since the customer last bought the article
-- column first_age: days since the customer first bought the article in the window
-- column days: on how many days they bought it
-- column recency: 1 for the customer's latest article
with purchase_days as (
    select distinct
        customer,
        article,
        age
    from {{ ref('recent_sales') }}
    where customer is not null
)

select
    customer,
    article,
    min(age) as age,
    max(age) as first_age,
    count(*)::integer as days,
    row_number() over (partition by customer order by min(sales.age), article)::integer as recency
from purchase_days as sales
group by customer, article
