-- Which combinations of customers' and articles' values meet the conditions with `customer.COLUMN`. Any other
-- condition counts as met here.
-- column pool: 0 for rules.where, or a promotion's number for its condition together with rules.where
with customer_keys as (
    select
        customer_key,
        attributes as customer
    from {{ ref('condition_customers') }} as described
    where described.customer = described.customer_key
),

article_keys as (
    from {{ ref('rule_columns') }}
    where article in (select described.article_key from {{ ref('condition_articles') }} as described)
),

bounded_keys as materialized (
    select *
    from customer_keys
    qualify if(
        count(*) over () * (select count(*) from article_keys) <= 50000000,
        true,
        error(
            'The conditions with customer.COLUMN compare over 50,000,000 combinations of customer and article values. '
            || 'Name columns with fewer distinct values, such as a region in place of a postal code.'
        )
    )
),

match_flags as (
    select
        customer_key,
        article as article_key,
        unnest([
            0,
            {% for promotion in rules.promote %}
            case when {{ promotion.customer_where }} then {{ loop.index }} end,
            {% endfor %}
        ]) as pool
    from article_keys
    cross join bounded_keys
    where {{ rules.customer_where }}
)

from match_flags
where pool is not null
