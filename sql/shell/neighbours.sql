-- The eligible articles most like one: from neighbours('0706016001', n := 5).
-- arguments: given_ids, n := {{ k }}
select
    lists.rank,
    article_codes.article_id,
    catalogue.name,
    lists.score as similarity
from {{ ref('related_lists') }} as lists
inner join {{ ref('article_codes') }} as article_codes using (article)
inner join {{ ref('catalogue') }} as catalogue using (article)
order by lists.rank
