-- What each customer bought from the cut-off to the horizon.
-- reads: future
-- key: customer, article
-- publish: view
-- cache: content
select distinct
    customer,
    article
from {{ ref('purchases') }}
where day >= {{ cutoff }} and day < {{ cutoff }} + {{ horizon }} and customer is not null
