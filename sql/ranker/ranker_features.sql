-- All that the trees see of each shortlisted article.
-- kind: view
-- column prior: a rule of thumb, fitted to the shop, which the trees correct
select
    * exclude (chances, weights),
    compute_prior(chances, weights) as prior
from {{ ref('compared_features') }}
cross join {{ ref('prior_weights') }}
