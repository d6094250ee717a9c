-- The sales that the ranker's shop-wide tables are counted from.
select
    customer,
    article,
    age,
    quantity,
    price,
    channel
from {{ ref('sales') }}
where day >= (select {{ cutoff }} - memory_days from {{ ref('shop_profile') }})
