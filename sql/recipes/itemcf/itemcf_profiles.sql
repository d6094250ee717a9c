-- The customer's last purchases that have a vector, weighted by softmax(1 / age).
-- column weight: what the purchase counts for in the customer's vector
{# The order is that of `last_purchases`. Unless the project replaces that model, its window is not computed. #}
{% set purchases = 'last_purchases' if 'last_purchases' in overrides else 'customer_history' %}
{% set latest_first = 'recency' if purchases == 'last_purchases' else 'time desc, line desc' %}
with latest as (
    select
        customer,
        article,
        age
    from {{ ref(purchases) }}
    semi join {{ ref('itemcf_vectors') }} using (article)
    where age <= {{ itemcf.days }}
    qualify row_number() over (partition by customer order by {{ latest_first | sql }}) <= {{ itemcf.last_n }}
)

select
    customer,
    article,
    exp(1 / age) / sum(exp(1 / age)::decimal(18, 12)) over (partition by customer) as weight
from latest
