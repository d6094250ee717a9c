-- The sets of articles that the two-tower model searches: the active ones, and those of each promotion. A large
-- shop searches only the top sellers of each, unless its rules leave some customers few of those.
-- reads: past
-- cache: content
-- column pool: 0 for the active articles, or a promotion's number for its own
-- column demand: its share of all sales, each counted less with age
-- column position: its position by id, which breaks ties between articles that have not sold
with settings as (
    select breadth >= 1 or {{ rules.has_classes }} as searches_all from {{ ref('shop_profile') }}
),

members as (
    select
        0 as pool,
        article
    from {{ ref('active_articles') }}
    where is_top_seller or (select settings.searches_all from settings)
    union all
    from {{ ref('promoted_articles') }}
)

select
    members.pool,
    article,
    coalesce(demand.demand, unsold.demand, 1e-7) as demand,
    coalesce(channels.channel_bias, 0) as channel_bias,
    row_number() over (order by known.article_id, members.pool) as position
from members
inner join {{ ref('known_articles') }} as known using (article)
left join {{ ref('article_demand') }} as demand using (article)
left join {{ ref('unsold_demand') }} as unsold using (article)
left join {{ ref('article_channels') }} as channels using (article)
qualify
    members.pool = 0 or (select settings.searches_all from settings)
    or row_number() over (
        partition by members.pool order by coalesce(demand.demand, unsold.demand) desc nulls last, known.article_id asc
    ) <= {{ [1000, 20 * k] | max }}
