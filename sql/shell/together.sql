-- The eligible articles that go with one, or with a whole cart: from together(['0706016001', '0372860002'], n := 5).
-- arguments: given_ids, n := {{ k }}
select
    lists.rank,
    article_codes.article_id,
    catalogue.name,
    lists.score
from {{ ref('related_lists') }} as lists
inner join {{ ref('article_codes') }} as article_codes using (article)
inner join {{ ref('catalogue') }} as catalogue using (article)
order by lists.rank
