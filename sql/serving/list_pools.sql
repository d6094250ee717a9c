-- The pools that fill a list, in their order: each promotion, and then all eligible articles.
-- kind: view
-- column pool: a promotion's number, or 0 for all eligible articles
-- column next_pool: the pool that follows it; null after the last
-- column slots: how many articles of the list are to be in the pool
-- column ranks: the ranks that the promotion's articles take, if it sets any
-- column batch_size: how many articles are tried at once; with one bit each, they must fit a bigint
-- column search_depth: how many of the pool's articles a search should find for each customer
with pools as (
    {% for promotion in rules.promote %}
    select
        {{ loop.index }} as pool,
        {{ 0 if loop.last else loop.index + 1 }} as next_pool,
        {{ promotion.name }} as name,
        {{ promotion.count }} as slots,
        {{ promotion.ranks }}::integer[] as ranks
    union all
    {% endfor %}
    select
        0 as pool,
        null::integer as next_pool,
        null::varchar as name,
        {{ k }} as slots,
        []::integer[] as ranks
)

select
    *,
    least(2 * slots + 2, 62) as batch_size,
    if(pool = 0, {{ list_depth }}, least({{ list_depth }}, 4 * slots + 2)) as search_depth
from pools
