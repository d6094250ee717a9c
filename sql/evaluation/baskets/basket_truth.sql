-- The rest of each tested basket. The metrics take a basket for a customer.
-- kind: view
select
    cart as customer,
    article
from {{ ref('tested_baskets') }}
where not is_given
