-- The purchases that itemcf learns from, in order: recent ones, of articles that sold often enough.
-- kind: view
with recent as (
    select
        customer,
        article,
        time,
        line
    from {{ ref('history') }}
    where age <= {{ itemcf.days }}
),

frequent as (
    select article
    from recent
    group by article
    having count(*) >= {{ itemcf.min_count }}
)

select
    customer,
    article
from recent
semi join frequent using (article)
order by time, line
