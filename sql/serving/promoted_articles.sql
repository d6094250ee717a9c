-- The eligible articles of each promotion. Under a condition with `customer.COLUMN`, those that meet it for at least
-- one customer.
-- column pool: the promotion's number, from 1 in the order of the settings
with promotion_flags as (
    select
        article,
        unnest([
            {% for promotion in rules.promote %}
            case when {{ promotion.where }} then {{ loop.index }} end,
            {% endfor %}
        ]::integer[]) as pool
    from {{ ref('rule_columns') }}
)

select
    pool,
    article
from promotion_flags
semi join {{ ref('eligible_articles') }} using (article)
{% if rules.customer_columns %}
semi join (
    select
        article,
        unnest(pools) as pool
    from {{ ref('condition_classes') }}
) using (article, pool)
{% endif %}
where pool is not null
