{# Each row of `relation`, which has `customer` and `article`, once for each capped group that the article is in.
   Under rules.max_repeats, what the customer has bought is the group -1. #}
{% macro join_groups(relation) %}
(
    select
        pairs.*,
        members.group_code,
        members.cap
    from {{ relation }} as pairs
    inner join {{ ref('group_members') }} as members using (article)
    {% if rules.max_repeats %}
    union all
    select
        pairs.*,
        -1 as group_code,
        {{ rules.max_repeats }} as cap
    from {{ relation }} as pairs
    inner join {{ ref('article_classes') }} using (article)
    semi join {{ ref('repeat_groups') }} using (customer, bought_group)
    {% endif %}
)
{% endmacro %}
