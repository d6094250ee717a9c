-- The baselines for `together`: the articles that have shared the most baskets with the given one, filled up with
-- best sellers; or best sellers alone.
with pair_counts as (
    select
        query_lines.article as given_article,
        other_lines.article,
        count(*) as baskets
    from {{ ref('baskets') }} as query_lines
    inner join {{ ref('baskets') }} as other_lines using (basket)
    where
        {{ tested.label == 'counted' }}
        and query_lines.article in (select carts.given_article from {{ ref('tested_carts') }} as carts)
    group by all
    union all
    select distinct
        carts.given_article,
        refill.article,
        0 as baskets
    from {{ ref('tested_carts') }} as carts
    inner join {{ ref('refill') }} as refill on refill.position <= {{ k }} + 1
),

ranked as (
    select
        given_article,
        article,
        if(max(pair_counts.baskets) > 0, 'counted', 'refill') as source,
        row_number() over (partition by given_article order by max(pair_counts.baskets) desc, refill.position asc)
            as rank
    from pair_counts
    inner join {{ ref('refill') }} as refill using (article)
    where given_article != article
    group by given_article, article, refill.position
    qualify rank <= {{ k }}
)

select
    carts.cart as customer,
    ranked.rank,
    ranked.article,
    ranked.source
from {{ ref('tested_carts') }} as carts
inner join ranked using (given_article)
