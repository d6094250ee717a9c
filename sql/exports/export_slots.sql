-- The slots of every export: the lists with the articles' ids and names.
-- kind: view
select
    lists.customer,
    lists.rank,
    article_codes.article_id,
    catalogue.name,
    lists.score,
    lists.source
from {{ ref('recommendations') }} as lists
inner join {{ ref('article_codes') }} as article_codes using (article)
inner join {{ ref('catalogue') }} as catalogue using (article)
