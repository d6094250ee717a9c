-- The classes of customers to whom the rules allow the same classes of articles. They hold within one shard.
-- column customer_class: the first customer with the same customer_key and bought_values
-- column bought_values: the values of rules.within_bought's column in the customer's purchases; none means no limit
{% if rules.has_classes %}
with bought as (
    select
        customer,
        list_sort(list_distinct(flatten(list(articles.within_values)))) as bought_values
    from (
        select distinct
            customer,
            classes.article_class as article
        from {{ ref('customer_history') }}
        inner join {{ ref('article_classes') }} as classes using (article)
        where {{ rules.within_bought is not none }}
    )
    inner join {{ ref('article_classes') }} as articles using (article)
    group by customer
),

class_keys as (
    select
        customer,
        coalesce(conditions.customer_key, -1) as customer_key,
        coalesce(bought.bought_values, []) as bought_values
    from {{ ref('customers') }}
    left join {{ ref('condition_customers') }} as conditions using (customer)
    left join bought using (customer)
)

select
    *,
    min(customer) over (partition by customer_key, bought_values) as customer_class
from class_keys
{% else %}
select
    customer,
    0 as customer_class
from {{ ref('customers') }}
{% endif %}
