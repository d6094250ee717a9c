-- The main channel, with its share of the recent sales that have a channel. One row, or none without sales.
-- column share: the main channel's share, from 0 to 1
select
    main.channel,
    avg((sales.channel = main.channel)::integer) as share
from {{ ref('recent_sales') }} as sales
cross join {{ ref('main_channel') }} as main
group by main.channel
