-- Each given article that has a vector, with every eligible one. For many articles a search takes its place.
-- kind: view
-- codes: given_article
select
    queries.article as given_article,
    targets.article
from {{ ref('query_articles') }} as queries
cross join {{ ref('target_articles') }} as targets
where queries.vector is not null and targets.vector is not null
