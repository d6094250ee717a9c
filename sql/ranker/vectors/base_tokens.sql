-- The tokens of the articles that were sold before the cut-off.
-- reads: past
-- kind: view
-- cache: content
select *
from {{ ref('article_tokens') }}
semi join {{ ref('articles') }} using (article)
