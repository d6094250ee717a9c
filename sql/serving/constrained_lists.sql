-- Each customer's list under caps, promotions and rules about customers: the selected articles by score, then those
-- of the refill. A promotion with `ranks` has its articles moved to them, and a short list closes up.
-- kind: view
with slots as (
    select
        customer,
        article,
        pool,
        coalesce(scores.score, refill.score) as score,
        coalesce(pools.name, scores.source, refill.source) as source,
        coalesce(pack_sort_key(scores.score, article), -1e39 * refill.position) as sort_key
    from {{ ref('selected_articles') }}
    inner join {{ ref('list_pools') }} as pools using (pool)
    inner join {{ ref('refill') }} as refill using (article)
    left join (
        select * exclude (pool) from {{ ref('pool_scores') }}
        where pool = 0
    ) as scores
        using (customer, article)
),

{% if rules.promote | selectattr('ranks') | list %}
pinned as (
    select
        slots.*,
        pools.ranks[row_number() over (partition by customer, pool order by sort_key desc)] as pinned_rank
    from slots
    inner join {{ ref('list_pools') }} as pools using (pool)
),

numbered as (  -- The pinned slots and the others are numbered apart.
    select
        *,
        row_number() over (partition by customer, pinned_rank is null order by pinned_rank asc, sort_key desc) as nth
    from pinned
),

lists as (  -- The nth pinned slot follows `pinned_rank - nth` of the others.
    select
        *,
        row_number() over (partition by customer order by coalesce(pinned_rank - nth + 0.5, nth), nth) as rank
    from numbered
)
{% else %}
lists as (
    select
        *,
        row_number() over (partition by customer order by sort_key desc) as rank
    from slots
)
{% endif %}

select
    owners.customer,
    lists.rank,
    lists.article,
    lists.score,
    lists.source
from {{ ref('list_owners') }} as owners
inner join lists on owners.owner = lists.customer
