-- Each article's vector by the two-tower model, sold or not.
-- kind: view
select
    key::integer as article,
    vector
from {{ ref('tower_model') }}
where kind = 0
