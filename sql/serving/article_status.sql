-- For one customer, as `hmrec explain` asks: what became of each article of the shop.
-- kind: view
-- column recipe_rank: the article's rank among the recipe's scores, before the caps and the cut
-- column is_capped: if it is not listed, only a cap or a promotion kept it out
-- column was_compared: the recipe scored it, though it kept only its best articles
{% set promotion_names = rules.promote | map(attribute='name') | list %}
with scored as (
    select
        article,
        score,
        row_number() over (order by score desc, article asc) as recipe_rank
    from {{ ref('allowed_scores') }}
),

queue as (  -- The order in which articles are offered a slot: the recipe's, then the refill.
    select
        article,
        refill.source != 'refill' as is_shared,
        row_number() over (order by scored.recipe_rank asc nulls last, refill.position asc) as queue_position
    from {{ ref('refill') }} as refill
    left join scored using (article)
    anti join {{ ref('removed_articles') }} using (article)
    where {{ rules.refill }} or is_shared or scored.recipe_rank is not null
),

last_considered as (  -- A promoted article may come from far down the queue. A short list has tried all of it.
    select
        if(
            count(*) < {{ k }},
            (select count(*) from queue as all_entries),
            greatest({{ k }}, max(queue.queue_position) filter (lists.source not in {{ promotion_names }}))
        ) as queue_position
    from {{ ref('ranked_lists') }} as lists
    left join queue using (article)
)

select
    article,
    codes.article_id,
    catalogue.name,
    lists.rank,
    coalesce(lists.score, scored.score) as score,
    lists.source,
    scored.recipe_rank,
    removed.removed_by,
    {{ (rules.caps + rules.promote) | length > 0 }}
    and lists.rank is null and queue.queue_position <= last_considered.queue_position as is_capped,
    {% if recipe in ('itemcf', 'product2vec') %}
    exists (from {{ ref(recipe ~ '_profiles') }})
    and article in (select vectors.article from {{ ref(vectors) }} as vectors) as was_compared
    {% else %}
    queue.is_shared
    or article in (
        select scores.article from {{ ref('ranker_scores' if recipe == 'ranker' else 'allowed_scores') }} as scores
    ) as was_compared
    {% endif %}
from {{ ref('article_codes') }} as codes
inner join {{ ref('catalogue') }} as catalogue using (article)
left join {{ ref('removed_articles') }} as removed using (article)
left join scored using (article)
left join queue using (article)
left join {{ ref('ranked_lists') }} as lists using (article)
cross join last_considered
