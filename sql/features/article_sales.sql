-- How each article sells, and to whom.
-- key: article
-- column sales_1d: its share of the last day's sales
-- column spike: its last three days' sales against its last four weeks'
-- column trend: its last week's sales against its last four's
-- column category_trend: its category's last week's sales against its last four's
-- column department_demand: its department's share of all sales, each counted less with age
-- column product_demand: its product's share of all sales, each counted less with age
-- column all_sales: its share of all sales so far
-- column buyers_age: the mean age of its buyers
-- column article_price: its price now
-- column discount: its price now against its usual price
-- column price_ratio: its price now as a share of its highest price
-- column article_channel: the share of its sales in the main channel
with sales as (
    select
        * replace (age - (select profile.idle_days from {{ ref('shop_profile') }} as profile) as age),
        round(price * 65536) / 65536 as exact_price  -- so that the sum does not depend on the order of the rows
    from {{ ref('recent_sales') }}
    left join {{ ref('known_customers') }} using (customer)
),

counts as (
    select
        article,
        count_if(age <= 1) as sold_1d,
        count_if(age <= 3) as sold_3d,
        count_if(age <= 7) as sold_7d,
        count_if(age <= 28) as sold_28d,
        coalesce(avg(exact_price) filter (age <= 3), avg(exact_price)) as article_price,
        article_price / avg(exact_price) as discount,
        avg((channel = (select main.channel from {{ ref('main_channel') }} as main))::integer) as article_channel,
        avg(round(customer_age)) as buyers_age
    from sales
    group by article
),

features as (
    select
        article,
        demand,
        article_price,
        discount,
        article_channel,
        buyers_age,
        article_price / full_price as price_ratio,
        sold_1d / nullif(sum(sold_1d) over (), 0) as sales_1d,
        purchases / sum(purchases) over () as all_sales,
        (sold_3d + 0.5) / (sold_28d + 4) as spike,
        (sold_7d + 1) / (sold_28d + 4) as trend,
        (sum(sold_7d) over same_category + 1) / (sum(sold_28d) over same_category + 4) as category_trend,
        sum(demand::decimal(18, 15)) over (partition by department) as department_demand,
        sum(demand::decimal(18, 15)) over (partition by product) as product_demand
    from counts
    left join {{ ref('article_attributes') }} using (article)
    left join {{ ref('article_demand') }} using (article)
    window same_category as (partition by category)
)

select
    article,
    columns(* exclude (article))::float
from features
