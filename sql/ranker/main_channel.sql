-- The channel with the most recent sales, against which the mix of channels is measured. One row.
select arg_min(channel, (-sales, channel)) as channel
from (
    select
        channel,
        count(*) as sales
    from {{ ref('recent_sales') }}
    where channel is not null
    group by channel
)
