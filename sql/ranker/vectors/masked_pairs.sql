-- What the search passes over: the customer's own articles, which another source proposes, and the excluded ones.
-- kind: view
select
    customer,
    article
from {{ ref('customer_article') }}
union all
select
    customer,
    article
from {{ ref('excluded_pairs') }}
