-- The articles that the catalogue's status column marks as archived or a draft in each of their rows.
-- key: article
with inactive as (
    select without_apostrophe(_id) as article_id
    from {{ ref('raw_catalogue') }}
    group by article_id
    having bool_and(coalesce(lower({{ input.catalogue_status }}::varchar) in ('archived', 'draft', 'trash'), false))
)

select codes.article
from inactive
inner join {{ ref('article_codes') }} as codes using (article_id)
