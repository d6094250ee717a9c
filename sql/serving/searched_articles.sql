-- The sets of articles in which a customer's best are looked for.
-- kind: view
-- column pool: 0 for all eligible articles, or a promotion's number for its own
select
    0 as pool,
    article
from {{ ref('eligible_articles') }}
union all
from {{ ref('promoted_articles') }}
