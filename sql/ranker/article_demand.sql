-- How each article sells now, as a share of the shop's sales, so that periods can be compared.
-- key: article
-- column demand: its share of all sales, each counted less with age
-- column sales_since: how many sales the shop has made on the days after the article's last
with daily as (
    select
        sales.age,
        sum(count(*)) over (order by sales.age) - count(*) as sales_since,
        round(
            1e6
            / (
                1
                + (3 * (sales.age - 1 - profile.idle_days) / greatest(profile.recent_days - profile.idle_days, 1))
                ** 2
            )
        )
        + 1 as weight
    from {{ ref('recent_sales') }} as sales
    cross join {{ ref('shop_profile') }} as profile
    group by sales.age, profile.idle_days, profile.recent_days
)

select
    sales.article,
    sum(daily.weight) / sum(sum(daily.weight)) over () as demand,
    min(daily.sales_since)::bigint as sales_since
from {{ ref('recent_sales') }} as sales
inner join daily using (age)
group by sales.article
