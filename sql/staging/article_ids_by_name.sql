-- The id of each article that some lines identify only by name, because their id is blank. A name has an id if the
-- other lines and the catalogue give it exactly one.
-- kind: view
with named_lines as not materialized (
    select
        description.name,
        article_id
    from {{ ref('deduplicated_lines') }}
    where {{ 'name' in input.described }}
),

names_without_id as (
    select distinct name
    from named_lines
    where article_id = name
),

candidates as (
    select
        name,
        article_id
    from named_lines
    where article_id != name
    union all
    select
        name,
        _id as article_id
    from {{ ref('raw_catalogue') }}
    where _id is not null
)

select
    name,
    min(article_id) as article_id
from candidates
semi join names_without_id using (name)
group by name
having count(distinct coalesce(as_number(without_apostrophe(article_id)), without_apostrophe(article_id))) = 1
