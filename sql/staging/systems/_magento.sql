-- Magento's order lines. A child line repeats its parent's purchase. A bundle's line may have the SKUs of its
-- children appended to its own, each after a hyphen, and they are cut off.
with lines as (
    select
        *,
        row_number() over () as position,
        try_cast(parent_line as double) > 0 as is_child
    from ({{ lines }})
),

families as (
    select
        *,
        list(article_id) filter (is_child) over (
            partition by file, coalesce(as_number(if(is_child, parent_line, line_id)), 'row ' || position)
        ) as child_ids
    from lines
),

suffixes as (
    select
        *,
        list_sum([length(id) + 1 for id in child_ids if contains(article_id, '-' || id)]) as suffix_length
    from families
)

select
    * exclude (line_id, parent_line, position, is_child, child_ids, suffix_length) replace (
        case when is_child then 'child_lines' end as skipped,
        if(suffix_length < length(article_id), left(article_id, -suffix_length::integer), article_id) as article_id
    )
from suffixes
order by position
