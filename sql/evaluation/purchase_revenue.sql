-- What each customer spent on each article from the cut-off to the horizon, before returns.
-- reads: future
-- kind: view
-- cache: content
select
    customer,
    article,
    sum(try_cast(price::double * quantity as decimal(38, 6))) as revenue  -- decimal, so row order does not matter
from {{ ref('purchases') }}
where day >= {{ cutoff }} and day < {{ cutoff }} + {{ horizon }} and customer is not null and {{ 'price' in roles }}
group by customer, article
