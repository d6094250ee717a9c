-- The best sellers that `similar` falls back on for articles without a vector. Under caps they are thinned out here,
-- once and not for each given article, to three lists' worth. A cap above 1 leaves room for the given article itself.
-- column category: the category that they are the best sellers of; null for the whole shop
with query_categories as (
    select distinct category
    from {{ ref('query_articles') }}
    where vector is null
),

targets as (
    select
        article,
        position,
        groups,
        category
    from {{ ref('target_articles') }}
    semi join query_categories using (category)
    union all
    select
        article,
        position,
        groups,
        null as category
    from {{ ref('target_articles') }}
    where exists (from query_categories)
),

best_sellers as (
    from targets
    qualify row_number() over (partition by category order by position) <= {{ related.depth }} + 1
)

{% if rules.max_per %}
select
    category,
    unnest(select_within_caps(
        list(
            list_prepend(
                struct_pack(group_code := -article - 1, cap := 1),
                [
                    struct_pack(group_code := capped.group_code, cap := capped.cap + (capped.cap > 1)::integer)
                    for capped in groups
                ]
            )
            order by position
        ),
        3 * {{ related.size }}
    )) - 1 as article
from best_sellers
group by category
{% else %}
select
    category,
    article
from best_sellers
{% endif %}
