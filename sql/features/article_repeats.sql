-- How often each article is bought again.
-- key: article
-- column repeat_rate: the share of its buyers who bought it again
-- column repeat_gap: the usual days between a customer's purchases of it
-- column rebuy_rate: how often its owners have bought it again on their visits of the last four weeks
-- column first_time_demand: its share of the last four weeks' purchases that were new to their customer
with pairs as (
    select *
    from {{ ref('recent_pairs') }}
),

purchase_days as (
    select distinct
        customer,
        article,
        age
    from {{ ref('recent_sales') }}
    where customer is not null and age <= (select idle_days + 28 from {{ ref('shop_profile') }})
),

opportunities as (
    select
        pairs.article,
        sum((1e6 / sqrt(visits.age))::integer) / 1e6 as chances
    from pairs
    inner join (select distinct
        customer,
        age
    from purchase_days) as visits using (customer)
    where visits.age < pairs.first_age and pairs.age <= visits.age + 120
    group by pairs.article
),

recent_totals as (
    select
        article,
        sum((1e6 / sqrt(bought.age))::integer) filter (bought.age < pairs.first_age) / 1e6 as repeats,
        sum((1e6 / bought.age)::integer) filter (bought.age = pairs.first_age) as first_times
    from purchase_days as bought
    inner join pairs using (customer, article)
    group by article
),

all_time_totals as (
    select
        article,
        (count(*) filter (days > 1) + 0.1) / (count(*) + 5) as repeat_rate,
        sum(first_age - age) / nullif(sum(days - 1), 0) as repeat_gap
    from pairs
    group by article
)

select
    article,
    all_time_totals.repeat_rate::float as repeat_rate,
    all_time_totals.repeat_gap::float as repeat_gap,
    ((coalesce(recent_totals.repeats, 0) + 0.1) / (opportunities.chances + 3))::float as rebuy_rate,
    (recent_totals.first_times / sum(recent_totals.first_times) over ())::float as first_time_demand
from all_time_totals
left join opportunities using (article)
left join recent_totals using (article)
