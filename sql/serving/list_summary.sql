-- The lists in figures. One row.
-- column refilled_share: the share of slots that the refill took
select
    count(*) filter (rank = 1) as customers,
    count(*) as places,
    count(distinct article) as articles,
    coalesce(avg((source = 'refill')::integer), 0) as refilled_share
from {{ ref('recommendations') }}
where customer >= 0
