-- The baskets and channels that each article is bought in. A hit counts for more in a small basket.
-- key: article
-- column small_basket_demand: its share of recent baskets, each shared among its articles
-- column usual_basket: how many articles are usually bought with it
-- column usual_lines: on how many lines of a basket it usually is, as when several sizes are ordered
-- column main_channel_trend: its share of the main channel's last day against its share of the recent days
-- column main_channel_demand: its share of recent purchases in the main channel
-- column other_channel_demand: its share of recent purchases outside the main channel
with lines as (
    select
        customer,
        article,
        age,
        bool_or(channel != (select main.channel from {{ ref('main_channel') }} as main)) as is_other_channel,
        count(*) as line_count,
        least(count(*) over (partition by customer, age), 12) as basket_size
    from {{ ref('recent_sales') }}
    where customer is not null and age <= (select 2 * profile.recent_days from {{ ref('shop_profile') }} as profile)
    group by customer, article, age
),

totals as (
    select
        article,
        sum(round(1e6 * (not is_other_channel)::integer / age)) as main_weight,
        sum(round(1e6 * is_other_channel::integer / age)) as other_weight,
        sum(round(1e6 / basket_size / age)) as basket_weight,
        avg(line_count) as mean_line_count,
        count_if(not is_other_channel and age = (select min(latest.age) from lines as latest)) as main_last_day,
        count_if(not is_other_channel) as main_purchases,
        avg(basket_size) as mean_basket_size
    from lines
    group by article
)

select
    article,
    (main_weight / nullif(sum(main_weight) over (), 0))::float as main_channel_demand,
    (other_weight / nullif(sum(other_weight) over (), 0))::float as other_channel_demand,
    (basket_weight / sum(basket_weight) over ())::float as small_basket_demand,
    (
        (main_last_day + 0.5) / (main_purchases + 7) * sum(main_purchases) over ()
        / nullif(sum(main_last_day) over (), 0)
    )::float as main_channel_trend,
    mean_line_count::float as usual_lines,
    mean_basket_size::float as usual_basket
from totals
