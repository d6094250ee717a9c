-- The rows that the trees learn from, with the label `bought`.
-- publish: if_used
-- column prior: a rule of thumb, fitted to the shop, which the trees correct
select
    * exclude (chances, weights),
    compute_prior(chances, weights) as prior
from {{ ref('sampled_rows') }}
cross join {{ ref('prior_weights') }}
