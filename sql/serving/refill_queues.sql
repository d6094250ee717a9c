-- Each pool's refill, cut into queues that a list can skip whole: the articles of a queue are of one class and in the
-- same large capped groups. So a full group never makes a list read through the catalogue.
-- column queue: the position of the queue's first article
-- column large_groups: the capped groups that hold over 2k of the class's articles, and over 1 in 2k of them
-- column queue_index: 1 for the queue's first article
with pooled as (
    select
        pool,
        article,
        refill.position,
        classes.article_class,
        count(*) over (partition by pool, classes.article_class) as class_size
    from {{ ref('refill') }} as refill
    inner join {{ ref('searched_articles') }} using (article)
    inner join {{ ref('article_classes') }} as classes using (article)
    where {{ rules.refill }} or refill.source != 'refill' or pool > 0
),

large_memberships as (
    select *
    from pooled
    inner join {{ ref('group_members') }} using (article)
    qualify
        count(*) over (partition by pool, article_class, group_code)
        > greatest(class_size / {{ 2 * k }}, {{ 2 * k }})
),

grouped as (
    select
        pool,
        article,
        list_sort(list(group_code)) as large_groups
    from large_memberships
    group by pool, article
)

select
    pool,
    pooled.article_class,
    coalesce(grouped.large_groups, []) as large_groups,
    min(position) over in_queue as queue,
    count(*) over in_queue as queue_length,
    row_number() over (in_queue order by position) as queue_index,
    position,
    article
from pooled
left join grouped using (pool, article)
window in_queue as (partition by pool, pooled.article_class, grouped.large_groups)
