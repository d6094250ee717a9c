-- Each article as a cart of its own, for an export.
-- kind: view
-- codes: given_article
select
    article as cart,
    article as given_article
from {{ ref('article_rules') }}
