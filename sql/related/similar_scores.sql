-- How like each given article the eligible ones are, from 1 down. By the vectors, or for an article with none, by
-- shared buyers. After those come the best sellers of its category, or for an article that nobody bought, of the shop.
-- kind: view
with by_vector as (
    select
        pairs.given_article,
        pairs.article,
        (
            list_cosine_similarity(queries.vector, targets.vector)
            + if(queries.category = targets.category, queries.category_bonus, 0) + targets.selling_bonus
        ) / (1 + queries.category_bonus + if(queries.is_learned_from_catalogue, 0.1, 0)) as score
    from {{ ref('similar_pairs' if related.search else 'all_pairs') }} as pairs
    inner join {{ ref('query_articles') }} as queries on pairs.given_article = queries.article
    inner join {{ ref('target_articles') }} as targets on pairs.article = targets.article
),

without_vector as (
    from {{ ref('query_articles') }}
    where vector is null
),

choices as (
    from by_vector
    union all
    from {{ ref('shared_buyers') }}
    union all
    select
        queries.article as given_article,
        best_sellers.article,
        0 as score
    from without_vector as queries
    inner join {{ ref('fallback_articles') }} as best_sellers using (category)
    union all
    select
        queries.article as given_article,
        best_sellers.article,
        -1 as score
    from without_vector as queries
    inner join {{ ref('fallback_articles') }} as best_sellers on best_sellers.category is null
    where
        {{ rules.bought_by is not none }}  -- That rule may remove all the other choices.
        or queries.article not in (select shared.given_article from {{ ref('shared_buyers') }} as shared)
)

select
    carts.cart,
    choices.article,
    max(choices.score)::float as score
from choices
inner join {{ ref(related.carts) }} as carts using (given_article)
group by all
