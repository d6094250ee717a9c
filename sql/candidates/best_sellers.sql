-- What sells best now; among customers like this one, if a customers file tells them apart.
-- key: segment, article
-- places: 30
with best as (
    select
        article,
        demand
    from {{ ref('active_articles') }}
    order by demand desc, article asc
    limit {{ [500, 20 * k] | max }}
),

in_segment as (
    select
        known.segment,
        sales.article,
        sum((1 / sales.age)::decimal(18, 9)) as weight,
        sum(sum((1 / sales.age)::decimal(18, 9))) over (partition by known.segment) as total
    from {{ ref('recent_sales') }} as sales
    inner join {{ ref('known_customers') }} as known using (customer)
    where sales.age <= (select recent_days from {{ ref('shop_profile') }})
    group by known.segment, sales.article
),

totals as (
    select
        segment,
        coalesce(max(in_segment.total), 0) as total
    from {{ ref('segments') }}
    left join in_segment using (segment)
    group by segment
)

select
    segment,
    article,
    (coalesce(in_segment.weight, 0) + 3000 * best.demand) / (totals.total + 3000) as score
from totals
cross join best
left join in_segment using (segment, article)
where (select breadth >= 1 from {{ ref('shop_profile') }}) or {{ 'learned_neighbours' in ranker.skip }}
