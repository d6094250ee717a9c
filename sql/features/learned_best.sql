-- How sure the two-tower model is of the customer's next purchase.
-- key: customer
-- column best_learned_score: the log-probability of the customer's likeliest new article
select
    customer,
    score as best_learned_score
from {{ ref('ranker_nearest') }}
where pool = 0 and rank = 1
