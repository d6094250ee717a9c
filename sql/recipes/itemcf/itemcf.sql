-- The articles nearest to the customer's last purchases; `repurchase` for those who have none with a vector.
-- kind: view
select
    customer,
    article,
    score,
    'itemcf' as source
from {{ ref('itemcf_neighbours') }}
union all
select
    customer,
    article,
    score,
    source
from {{ ref('repurchase') }}
anti join {{ ref('itemcf_profiles') }} using (customer)
