-- How well the article suits the customer, by the two-tower model. It carries the shortlist's own columns too, so
-- that the other feature groups can be joined to it.
-- key: customer, article
-- kind: view
-- column learned_match: how well it suits what the customer has bought
-- column last_visit_match: how like the nearest article of the customer's last visit it is
-- column nearest_match: how like the nearest of the customer's articles it is
select
    * exclude (cosine, last_cosine, best_cosine),
    cosine as learned_match,
    last_cosine as last_visit_match,
    best_cosine as nearest_match
from {{ ref('ranker_matches') }}
