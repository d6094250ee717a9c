-- The customers whom a campaign's files put in both groups, as two files from different exports may.
select customer_id
from {{ ref('external_lists') }}
group by customer_id
having count(distinct is_holdout) > 1
order by customer_id
