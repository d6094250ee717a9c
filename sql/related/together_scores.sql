-- How well the eligible articles go with each cart. For one given article, the score is the baskets that the two
-- share, times a factor for their vectors' cosine and the other's appeal, with the best at 1. A cart's is their sum.
-- kind: view
with shared as (
    select
        query_lines.article as given_article,
        target_lines.article,
        sum(target_lines.weight) / 1e6 as baskets
    from {{ ref('baskets') }} as query_lines
    inner join {{ ref('baskets') }} as target_lines using (basket)
    where
        query_lines.article in (select queries.article from {{ ref('query_articles') }} as queries)
        and query_lines.size between 2 and 1000  -- a larger one is a stock movement
    group by query_lines.article, target_lines.article
),

most_shared as (
    select shared.*
    from shared
    inner join {{ ref('query_articles') }} as queries on shared.given_article = queries.article
    inner join {{ ref('target_articles') }} as targets
        on shared.article = targets.article and queries.bought_group != targets.bought_group
    qualify
        row_number() over (partition by shared.given_article order by shared.baskets desc, shared.article asc)
        <= 100 + {{ related.depth }}
),

demand_scores as (
    select article
    from {{ ref('target_articles') }}
    order by appeal desc, position asc
    limit {{ related.depth }} + {{ related.cart_size }}
),

pairs as (
    select
        given_article,
        article,
        max(baskets) as baskets
    from (
        from most_shared
        union all by name
        from {{ ref('together_pairs' if related.search else 'all_pairs') }}
        union all by name
        select
            queries.article as given_article,
            demand_scores.article
        from {{ ref('query_articles') }} as queries
        cross join demand_scores
    )
    group by given_article, article
),

scored as (
    select
        pairs.given_article,
        pairs.article,
        (coalesce(pairs.baskets, 0) + 0.1) * targets.appeal
        * exp(4 * coalesce(list_cosine_similarity(queries.vector, targets.vector), 0)) as strength,
        strength / max(strength) over (partition by pairs.given_article) as score
    from pairs
    inner join {{ ref('query_articles') }} as queries on pairs.given_article = queries.article
    inner join {{ ref('target_articles') }} as targets on pairs.article = targets.article
    where queries.bought_group != targets.bought_group
)

select
    carts.cart,
    scored.article,
    (sum(round(1e12 * scored.score)) / 1e12)::float as score
from scored
inner join {{ ref(related.carts) }} as carts using (given_article)
group by all
