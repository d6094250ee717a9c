-- Each cart's best articles by `similar` or `together`, within the caps. Those in the cart are left out, and under
-- rules.bought_by so are those that share a value of its column with one in the cart.
-- kind: view
with cart_groups as (
    select
        carts.cart,
        queries.bought_group
    from {{ ref(related.carts) }} as carts
    inner join {{ ref('query_articles') }} as queries on carts.given_article = queries.article
),

choices as (
    select
        scores.cart,
        scores.score,
        article,
        targets.groups,
        row_number() over (partition by cart order by pack_sort_key(scores.score, targets.position) desc) as score_rank
    from {{ ref(related.lists ~ '_scores') }} as scores
    inner join {{ ref('target_articles') }} as targets using (article)
    anti join cart_groups using (cart, bought_group)
    qualify score_rank <= {{ related.depth if rules.max_per else related.size }}
),

{% if rules.max_per %}
choice_lists as (
    select
        cart,
        list(list_prepend(struct_pack(group_code := -score_rank::integer, cap := 1), groups) order by score_rank)
            as ordered,
        select_within_caps(ordered[:3 * {{ related.size }}], {{ related.size }}) as first_ranks
    from choices
    group by cart
),

selections as (  -- Most lists are full after a few choices, and only the others go through them all.
    select
        cart,
        case
            when len(first_ranks) = {{ related.size }} then first_ranks
            else select_within_caps(ordered, {{ related.size }})
        end as score_ranks
    from choice_lists
),

lists as (
    select
        choices.*,
        list_position(selections.score_ranks, choices.score_rank) as rank
    from choices
    inner join selections using (cart)
)
{% else %}
lists as (
    select
        *,
        score_rank as rank
    from choices
)
{% endif %}

select
    cart,
    rank::integer as rank,
    article,
    score,
    {{ related.lists }} as source
from lists
where rank is not null
