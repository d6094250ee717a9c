-- The articles that conditions with `customer.COLUMN` cannot tell apart.
-- key: article
-- column article_key: the first article that has the same values in the columns that those conditions name
select
    article,
    min(article) over (partition by {{ rules.article_columns | columns or true }}) as article_key
from {{ ref('rule_columns') }}
