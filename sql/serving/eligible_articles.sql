-- The articles that may be recommended.
-- key: article
select article
from {{ ref('article_rules') }}
where removed_by is null
