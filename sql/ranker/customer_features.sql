-- Each customer with the built-in feature groups whose key is the customer, so that a candidate needs one join for all.
with members as (
    select
        customer,
        customer_age::float as customer_age,
        segment
    from {{ ref('customers') }}
)

select *
from members
{% for group in models('features') | rejectattr('own') | selectattr('key', 'eq', ('customer',)) %}
left join {{ ref(group.name) }} using (customer)
{% endfor %}
