-- How much each customer buys from each department, which is the broadest of the catalogue's categories.
-- key: customer, department
-- needs: category
-- column department_share: the share of the customer's purchases in its department, each counted less with age
select
    customer,
    department,
    (sum(weight) / sum(sum(weight)) over (partition by customer))::float as department_share
from {{ ref('customer_purchases') }}
group by customer, department
