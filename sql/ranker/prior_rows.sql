-- What the prior is fitted to.
-- kind: view
select
    cutoff,
    customer,
    article,
    importance,
    chances
from {{ ref('sampled_rows') }}
