-- The recipe's lists for the period's buyers.
-- kind: view
select
    customer,
    rank,
    article,
    source
from {{ ref('ranked_lists', over='buyers') }}
