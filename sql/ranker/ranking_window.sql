-- The days before the cut-off from which each customer's own candidates and features are counted. One row. Only a
-- large shop with no ranker models of its own has a limit; in any other, the window covers the whole history.
-- column is_limited: a customer with no purchase or event in the window gets the two-tower model's list, without trees
-- column days: the window's length
-- column first_time: the window's start; a filter on it is applied while the log is read
select
    breadth < 1 and not {{ is_ranker_customized }} as is_limited,
    if(is_limited, idle_days + {{ ranker.lapsed_days * [ranker.effort, 1] | max }}, 500000)::integer as days,
    ({{ cutoff }} - days)::timestamp as first_time
from {{ ref('shop_profile') }}
