-- Kaggle's format separates articles with spaces, so an id with a space cannot be written to it.
select format('submission.csv cannot hold the article id ''{}'', which has a space.', min(article_id)) as problem
from {{ ref('article_rules') }}
where
    {{ input.kaggle }} and regexp_matches(article_id, '\s')
    and article in (select lists.article from {{ ref('recommendations') }} as lists)
having count(*) > 0
