-- Purchases per customer and per article, among those that have any.
-- kind: view
-- column per: customer or article
with member_purchases as (
    select
        per,
        purchases,
        unnest(range(members)) as member
    from {{ ref('purchase_counts') }}
)

select
    per,
    avg(purchases) as mean,
    median(purchases) as median,
    min(purchases) as least,
    max(purchases) as most
from member_purchases
group by per
