-- The candidate articles that still sell or are launching: what the sources may propose, besides a customer's own.
-- key: article
-- column demand: its share of all sales, each counted less with age; for a launching article, the expected share
-- column is_top_seller: is among the 4,000 in most demand, or those that make 70 % of it
with demands as (
    select
        article,
        articles.product,
        articles.category,
        article_demand.demand
    from {{ ref('articles') }} as articles
    left join {{ ref('article_demand') }} as article_demand using (article)
    union all
    select
        article,
        product,
        category,
        demand
    from {{ ref('unsold_demand') }}
    where is_launching
),

ranked as (
    select
        *,
        row_number() over best_first as rank,
        sum(demand::decimal(18, 15)) over best_first / sum(demand::decimal(18, 15)) over () as share
    from demands
    semi join {{ ref('candidate_articles') }} using (article)
    window best_first as (order by demand desc nulls last, article asc)
)

select
    article,
    coalesce(demand, 1e-9) as demand,
    product,
    category,
    rank <= {{ [4000, 20 * k] | max }} or share <= 0.7 as is_top_seller
from ranked
where
    rank <= {{ 20 * k }}  -- where the rules leave few articles, the slow ones are needed too
    or (ranked.demand is not null and (rank <= 5000 or share <= 0.95))
