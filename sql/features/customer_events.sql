-- The customer's views, carts and wishes of the article.
-- key: customer, article
-- needs: event
-- column days_since_event: days since the customer viewed it, or put it in a cart or on a wish list
-- column view_interest: the customer's views of it, each counted less with age
-- column cart_interest: how often the customer put it in a cart or on a wish list, each counted less with age
-- column events_since: how many events of the customer came after the last with it
with customer_rows as (
    select
        *,
        (1e6 / age)::integer as weight,
        row_number() over (partition by customer order by time desc, line desc) - 1 as events_since
    from {{ ref('events') }}
    semi join {{ ref('customers') }} using (customer)
    where age <= 90
)

select
    customer,
    article,
    min(age) as days_since_event,
    (coalesce(sum(weight) filter (kind not in ('cart', 'wish')), 0) / 1e6)::float as view_interest,
    (coalesce(sum(weight) filter (kind in ('cart', 'wish')), 0) / 1e6)::float as cart_interest,
    min(events_since)::integer as events_since
from customer_rows
group by customer, article
