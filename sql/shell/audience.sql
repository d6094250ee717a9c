-- Each customer's affinity for any of some articles: from audience(['0706016001']) order by score desc.
-- The score is the customer's decayed purchases in a year x the share of them expected to go to those articles.
-- That share is their own so far, drawn toward the share among the other owners of what they bought,
-- and that toward what the ranker's vectors expect of such owners.
-- arguments: given_ids, holdout := 0.0, holdout_seed := 0
with recent as (
    from {{ ref('audience_purchases') }}
),

customer_totals as (
    select
        customer,
        sum(weight) / 1000 as purchases,
        coalesce(sum(weight) filter (is_target), 0) / 1000 as target_purchases
    from recent
    group by customer
),

overall as (
    select (coalesce(sum(weight) filter (is_target), 0) + 100) / sum(weight) as share
    from recent
),

similarities as (
    select
        others.article,
        exp(6 * max(list_cosine_similarity(others.vector, requested.vector))) as similarity
    from {{ ref('described_articles') }} as others
    cross join {{ ref('described_articles') }} as requested
    semi join {{ ref('query_cart') }} as cart on requested.article = cart.given_article
    where requested.is_learned_from_catalogue
    group by others.article
),

bought_articles as (
    select
        article,
        sum((1e9 * customer_totals.target_purchases / customer_totals.purchases * recent.weight)::bigint) / 1e9
            as target_weight,
        sum(recent.weight) as weight
    from recent
    inner join customer_totals using (customer)
    where not recent.is_target
    group by article
),

article_shares as (
    select
        article,
        if(similarities.similarity is null, 2000, 50000) as prior_weight,
        sum((1e3 * similarities.similarity)::bigint * bought_articles.weight) over () / 1e3
        / sum(bought_articles.weight) over () as mean_similarity,
        overall.share * coalesce(similarities.similarity / mean_similarity, 1) as prior_share,
        (bought_articles.target_weight + prior_weight * prior_share)
        / (bought_articles.weight + prior_weight) as share
    from bought_articles
    left join similarities using (article)
    cross join overall
),

affinities as (
    select
        customer,
        sum((1e12 * article_shares.share * recent.weight)::bigint) / 1e12 / sum(recent.weight) as share
    from recent
    inner join article_shares using (article)
    group by customer
)

select
    codes.customer_id,
    coalesce(
        customer_totals.purchases
        * (customer_totals.target_purchases + 10 * coalesce(affinities.share, overall.share))
        / (customer_totals.purchases + 10),
        0
    ) as score,
    is_held_out(codes.customer_id, holdout, holdout_seed) as is_holdout
from {{ ref('everybody') }}
inner join {{ ref('customer_codes') }} as codes using (customer)
cross join overall
left join customer_totals using (customer)
left join affinities using (customer)
