-- Where each article sells. The two-tower search adds this, times the customer's `channel_preference`, to its scores.
-- key: article
-- column channel_bias: how much better it sells in the main channel than outside it, as a logarithm
with weights as (
    select
        article,
        sum(if(channel = main.main_channel, 1000000 // age, 0)) as main_weight,
        sum(if(channel != main.main_channel, 1000000 // age, 0)) as other_weight
    from {{ ref('recent_sales') }}
    cross join (select channel as main_channel from {{ ref('main_channel') }}) as main
    where age <= (select 2 * profile.recent_days from {{ ref('shop_profile') }} as profile)
    group by article
),

shares as (
    select
        article,
        main_weight / nullif(sum(main_weight) over (), 0) as main_share,
        other_weight / nullif(sum(other_weight) over (), 0) as other_share,
        -- Smoothing bounds the bias of an article that sells in one channel, and shrinks that of a rare one.
        (0.3 * (main_weight + other_weight) + 1e6) / nullif(sum(main_weight + other_weight) over (), 0) as smoothing
    from weights
)

select
    article,
    ln((main_share + smoothing) / (other_share + smoothing))::float as channel_bias
from shares
