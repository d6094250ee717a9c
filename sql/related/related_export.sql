-- The lists for every article, with real ids.
-- kind: view
select
    queries.article_id,
    lists.rank,
    related.article_id as related_id,
    catalogue.name,
    lists.score
from {{ ref('related_lists') }} as lists
inner join {{ ref('article_codes') }} as queries on lists.cart = queries.article
inner join {{ ref('article_codes') }} as related on lists.article = related.article
inner join {{ ref('catalogue') }} as catalogue on lists.article = catalogue.article
order by lists.cart, lists.rank
