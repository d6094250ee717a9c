{# The rows of `relation`, which has `customer` and `article`, that meet `condition` and that the customer's own rules
   allow in `pool`. Under `is true`, DuckDB builds its hash tables on the rules. With semi and anti joins it would
   underestimate the rows after each, and build them on `relation`. #}
{% macro keep_allowed(relation, pool=0, condition=true) %}
(
    select pairs.*
    from (
        from {{ relation }} as unfiltered
        where (
            {{ condition }}
            and not exists (
                from {{ ref('excluded_pairs') }} as excluded
                where excluded.customer = unfiltered.customer and excluded.article = unfiltered.article
            )
        ) is true
    ) as pairs
    {% if rules.is_personal %}
    inner join {{ ref('article_classes') }} as article_classes using (article)
    inner join {{ ref('customer_classes') }} as customer_classes using (customer)
    where (
        exists (
            from {{ ref('allowed_classes') }} as allowed
            where
                allowed.pool = {{ pool }}
                and allowed.customer_class = customer_classes.customer_class
                and allowed.article_class = article_classes.article_class
        )
        and not exists (
            from {{ ref('excluded_groups') }} as excluded
            where excluded.customer = pairs.customer and excluded.bought_group = article_classes.bought_group
        )
    ) is true
    {% endif %}
)
{% endmacro %}
