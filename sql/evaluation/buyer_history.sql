-- What the period's buyers had bought before it, and how many days ago at the latest.
select
    customer,
    article,
    min(age) as age
from {{ ref('history') }}
semi join {{ ref('buyers') }} using (customer)
group by customer, article
