-- The order in which the articles were first sold, which breaks ties between them.
-- reads: past
-- kind: view
-- cache: content
select
    article,
    sale_order
from {{ ref('article_codes') }}
where first_day < {{ cutoff }}
