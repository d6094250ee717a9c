-- For each article, the 50 that its buyers most often bought next. Two first-time purchases count for less the more
-- lie between them, up to ten, and for less in reverse order. The counts add to the vectors only where purchases are
-- sparse and rarely repeated, so a log of a million purchases or of many repeats has no rows here.
-- key: article, next_article
-- codes: next_article
-- column next_article: an article that the buyers of `article` bought next
-- column strength: the weighted count, damped by the number of the article's buyers
with sparse_shop as (
    select true as is_sparse
    from {{ ref('tower_budget') }} as budget
    cross join {{ ref('shop_profile') }} as profile
    where profile.purchases < 1e6 and budget.first_time_share > 0.8
),

sequences as (
    select
        customer,
        article,
        row_number() over (partition by customer order by min(time), min(line)) as position,
        count(*) over (partition by article) as buyer_count
    from {{ ref('history') }}
    semi join sparse_shop on (customer is not null) = sparse_shop.is_sparse
    group by customer, article
),

steps as (
    select
        distance,
        round(1000 * if(distance > 0, 1, 0.6) * 0.75 ** (abs(distance) - 1)) as weight
    from generate_series(-10, 10) as distances (distance)
    where distance != 0
),

pairs as (
    select
        origin.article,
        target.article as next_article,
        (sum(origin.weight) / 1000 / sqrt(any_value(origin.buyer_count) + 5))::float as strength
    from (from sequences cross join steps) as origin
    inner join sequences as target
        on origin.customer = target.customer and origin.position + origin.distance = target.position
    group by origin.article, target.article
)

select *
from pairs
qualify row_number() over (partition by article order by pack_sort_key(strength, next_article) desc) <= 50
