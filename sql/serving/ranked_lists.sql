-- The final ranking, after every recipe: best first, within the caps, with the promotions, cut to k.
-- kind: view
select
    customer,
    rank::integer as rank,
    article,
    score,
    source
from {{ ref('constrained_lists' if rules.is_constrained else 'top_k_lists') }}
order by customer, rank
