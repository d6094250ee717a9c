-- Those of the article `ids`, such as 0 or N/A, that identify no article: they occur with three or more names, and
-- with over twice as many as other ids do.
with name_counts as (
    select
        article,
        list_contains({{ ids }}, article) as is_suspect,
        count(distinct name) as name_count
    from ({{ rows }})
    where article is not null
    group by article
)

select article
from name_counts
qualify is_suspect and name_count > greatest(2, 2 * avg(name_count) filter (not is_suspect) over ())
order by article
