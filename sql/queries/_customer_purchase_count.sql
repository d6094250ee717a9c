-- The number of purchases by known customers before the cut-off. One row.
select coalesce(sum(purchases), 0)::bigint as purchase_count
from everybody
