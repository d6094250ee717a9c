-- Every purchase before the cut-off, guests' too. One row per line of the log.
-- reads: past
-- kind: view
-- publish: view
-- cache: content
-- column line: the place in the input, which orders purchases of the same time
-- column age: days before the cut-off; yesterday is 1
select
    *,
    ({{ cutoff }} - day)::integer as age
from {{ ref('purchases') }}
where day < {{ cutoff }}
