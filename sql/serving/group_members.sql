-- For rules.max_per: the groups of each eligible article. A group is one value of a capped column. An article is in
-- one group for each of the values in its cell, and in none if the cell is blank.
-- column group_code: a code that the articles of one group share
-- column capped_column: the catalogue column that rules.max_per names
-- column cap: the most articles of the group that a list may have
with memberships as (
    {% for column, cap in rules.max_per.items() %}
    select
        article,
        {{ column }} as capped_column,
        {{ cap }} as cap,
        unnest(if({{ column | lower in rules.single_valued }}, [cell], split_values(cell))) as value
    from (
        select
            article,
            {{ column | identifier }}::varchar as cell
        from {{ ref('catalogue') }}
    )
    union all
    {% endfor %}
    select
        0 as article,
        '' as capped_column,
        0 as cap,
        '' as value
    where false
)

select
    article,
    dense_rank() over (order by capped_column, value)::integer as group_code,
    capped_column,
    cap
from memberships
semi join {{ ref('eligible_articles') }} using (article)
where value is not null
