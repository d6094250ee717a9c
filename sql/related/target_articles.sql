-- The eligible articles, with all that `similar` and `together` rank them by.
-- column position: the article's position among the best sellers, which breaks ties
-- column groups: the article's capped groups, each with its cap
-- column selling_bonus: what an article that still sells gains in similarity
-- column appeal: how likely it is in any basket now, less what its shared baskets say of that already
with totals as (
    select
        article,
        sum(weight) / 1e6 as weight
    from {{ ref('baskets') }}
    group by article
),

capped as (
    select
        article,
        list(struct_pack(group_code, cap) order by group_code) as groups
    from {{ ref('group_members') }}
    group by article
)

select
    article,
    refill.position,
    capped.groups,
    described.bought_group,
    described.category,
    described.vector,
    described.category_bonus,
    if(described.is_learned_from_catalogue and demand.demand is not null, 0.1, 0)::float as selling_bonus,
    pow(coalesce(demand.demand, 0) + 0.001, 0.45) / pow(coalesce(totals.weight, 0) + 0.1, 0.2) as appeal
from {{ ref('refill') }} as refill
inner join {{ ref('described_articles') }} as described using (article)
left join {{ ref('basket_demand') }} as demand using (article)
left join totals using (article)
left join capped using (article)
