-- The shortlist with every feature group joined on by its key. A group that is left out gives null columns.
-- The built-in `learned_match` has the shortlist's rows and columns, so starting from it saves the largest join.
-- Your own groups are joined last, so a built-in column keeps its name if one of yours has the same.
-- kind: view
-- column view_interest: the customer's views of it, each counted less with age
-- column cart_interest: how often the customer put it in a cart or on a wish list, each counted less with age
{% set first_groups = models('features') | rejectattr('own') | selectattr('name', 'eq', 'learned_match') | list %}
with joined as (
    select *
    from {{ ref('learned_match' if first_groups else 'shortlist') }}
    left join {{ ref('article_features') }} using (article)
    left join {{ ref('customer_features') }} using (customer)
    {% for group in models('features') | reject('in', first_groups)
        if group.own or group.key not in [('article',), ('customer',)] %}
    left join {{ ref(group.name) }} using ({{ (group.key or ['customer', 'article']) | columns }})
    {% endfor %}
),

absent as (
    select
        null::float as demand,
        null::float as launch_demand,
        null::float as department_demand,
        null::float as main_channel_demand,
        null::float as other_channel_demand,
        null::float as article_price,
        null::float as price_ratio,
        null::float as buyers_age,
        null::float as repeat_gap,
        null::float as customer_channel,
        null::float as usual_price,
        null::float as usual_price_ratio,
        null::float as usual_days_on_sale,
        null::float as department_share,
        null::float as product_price,
        null::integer as days_since_bought,
        null::float as interest,
        null::float as long_visit_share,
        null::float as learned_match,
        null::float as best_learned_score,
        null::float as channel_bias,
        null::float as channel_preference,
        null::float as successor_score,
        null::float as view_interest,
        null::float as cart_interest
    where false
)

from joined
union all by name
from absent
