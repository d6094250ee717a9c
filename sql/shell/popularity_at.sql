-- Popularity as it stood on another day: from popularity_at('2020-09-01').
-- arguments: as_of
select
    codes.article_id,
    catalogue.name,
    popularity.popularity
from {{ ref('popularity') }} as popularity
inner join {{ ref('article_codes') }} as codes using (article)
inner join {{ ref('catalogue') }} as catalogue using (article)
order by popularity.popularity desc, article asc
