{# Part of a round of selected_articles.sql: each unfinished list, with the `room` that its current pool may
   fill. An article counts for every promotion that it meets, unless the promotion sets ranks. #}
{% from 'serving/_filters.sql' import keep_allowed with context %}
with kept_in_promotion as (
    select kept.*
    from kept
    inner join {{ ref('list_pools') }} as pools using (pool)
    semi join {{ ref('promoted_articles') }} using (pool, article)
    where kept.taken_by = pool or len(pools.ranks) = 0
)

select
    rounds.*,
    pools.next_pool,
    pools.batch_size,
    greatest(least({{ k }} - len(rounds.articles), pools.slots - coalesce(met.article_count, 0)), 0) as room
from rounds
inner join {{ ref('list_pools') }} as pools using (pool)
left join (
    select
        customer,
        count(*) as article_count
    from {{ keep_allowed('kept_in_promotion' | sql, 'pairs.pool' | sql) }}
    group by customer
) as met using (customer)
