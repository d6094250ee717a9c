-- What each customer bought before the cut-off. One row per customer and article.
-- kind: view
select
    customer,
    article,
    count(*) as purchases,
    max(day) as last_day
from {{ ref('history') }}
group by customer, article
