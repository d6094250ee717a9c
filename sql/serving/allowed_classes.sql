-- The classes of articles that rules.within_bought and the conditions with `customer.COLUMN` allow each class of
-- customers. An article must also be in the pool, by `searched_articles`.
-- column customer_class: a class of `customer_classes`, coded by its first customer
-- column pool: 0 for the list as a whole, or a promotion's number for its slots
{% if rules.has_classes %}
with customer_sets as (
    from {{ ref('customer_classes') }}
    where customer = customer_class
),

article_sets as (
    from {{ ref('article_classes') }}
    where article = article_class
),

within_bought as (
    select distinct
        customer_class,
        customer_key,
        article_class,
        condition_class
    from (
        select
            *,
            unnest(bought_values) as value
        from customer_sets
    )
    inner join (
        select
            *,
            unnest(within_values) as value
        from article_sets
    ) using (value)
    union all
    select
        customer_class,
        customer_key,
        article_class,
        condition_class
    from customer_sets
    cross join article_sets
    where len(bought_values) = 0
)

select
    matches.pool,
    within_bought.customer_class,
    within_bought.article_class
from within_bought
inner join {{ ref('condition_matches') }} as matches
    on within_bought.customer_key = matches.customer_key and within_bought.condition_class = matches.article_key
{% else %}
select distinct
    unnest(range({{ rules.promote | length }} + 1))::integer as pool,
    0 as customer_class,
    article_class
from {{ ref('article_classes') }}
{% endif %}
