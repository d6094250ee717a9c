-- The customer's own history with each article that still sells.
-- key: customer, article
-- column days_since_bought: days since the customer bought it
-- column times_bought: on how many days the customer bought it
-- column last_quantity: how many the customer bought last time
-- column quantity_days: days since the customer bought it, against how much more than usual they then took
-- column visits_since: the customer's visits since they bought it
-- column interest: the customer's purchases of it, each counted less with age
-- column spend_share: how large a part of the customer's spending it has been
-- column visit_share: the share of the customer's visits with it, since the first
-- column long_visit_share: the share of the customer's last twenty or so visits with it
-- column gaps_since_bought: days since the customer bought it, against their usual gap
with visits as (
    select
        *,
        sum(weight) over (partition by customer) + 1e6 as total_weight,
        sum(long_weight) over (partition by customer) + 1e6 as total_long_weight
    from {{ ref('customer_visits') }}
),

purchase_days as (
    select
        customer,
        article,
        age,
        sum(round(quantity * 64)) / 64 as quantity,
        sum(spend) as spend
    from {{ ref('customer_purchases') }}
    semi join {{ ref('selling_articles') }} using (article)
    group by customer, article, age
)

select
    customer,
    article,
    min(age) as days_since_bought,
    count(*)::integer as times_bought,
    arg_min(purchases.quantity, age)::float as last_quantity,
    (days_since_bought * avg(round(purchases.quantity * 64)) / 64 / last_quantity)::float as quantity_days,
    min(visits.visits_since) as visits_since,
    (sum(visits.weight) / 1e6)::float as interest,
    (sum(round(visits.weight * purchases.spend / nullif(visits.spend, 0))) / min(total_weight))::float as spend_share,
    (times_bought / (max(visits.visits_since) + 2))::float as visit_share,
    (sum(visits.long_weight) / min(total_long_weight))::float as long_visit_share,
    (days_since_bought * (times_bought - 1) / nullif(max(age) - min(age), 0))::float as gaps_since_bought
from purchase_days as purchases
inner join visits using (customer, age)
group by customer, article
