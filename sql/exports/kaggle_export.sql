-- One row for each customer, with the articles' ids separated by spaces.
-- kind: view
-- column prediction: the articles' ids, best first
with predictions as (
    select
        customer,
        string_agg(article_id, ' ' order by rank) as prediction
    from {{ ref('export_slots') }}
    group by customer
)

select
    customer,
    customers.customer_id,
    predictions.prediction,
    customers.* exclude (customer, customer_id)
from predictions
inner join {{ ref('export_customers') }} as customers using (customer)
order by customer
