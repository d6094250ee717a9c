-- For one customer, as `hmrec explain` asks: the articles that a rule keeps from them.
-- kind: view
-- column removed_by: the first setting that does
with removals as (
    select
        article,
        coalesce(
            article_rules.removed_by,
            excluded.removed_by,
            {% if rules.has_classes %}
            case
                when
                    len(customer_classes.bought_values) > 0
                    and not list_has_any(customer_classes.bought_values, classes.within_values)
                    then 'rules.within_bought'
                when
                    classes.article_class not in (
                        select allowed.article_class from {{ ref('allowed_classes') }} as allowed
                        where allowed.pool = 0
                    )
                    then 'rules.where'
            end,
            {% endif %}
            excluded_groups.removed_by || ' with rules.bought_by'
        ) as removed_by
    from {{ ref('article_rules') }} as article_rules
    cross join {{ ref('customer_classes') }} as customer_classes
    inner join {{ ref('article_classes') }} as classes using (article)
    left join {{ ref('excluded_pairs') }} as excluded using (customer, article)
    left join {{ ref('excluded_groups') }} as excluded_groups using (customer, bought_group)
)

from removals
where removed_by is not null
