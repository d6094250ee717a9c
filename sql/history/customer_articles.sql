-- Each customer's articles, with how often and how lately they bought them. Weights are in millionths.
-- kind: view
-- column interest: its days with a purchase by the customer, each counted less with age
-- column last_age: days since the customer last bought it
-- column days: on how many days the customer bought it
-- column first_age: days since the customer first bought it
-- column visits_since_first: the customer's visits since they first bought it
-- column weight: interest, in millionths
-- column spend_weight: the same, with each visit's weight shared by what was spent
-- column basket_weight: the same, with each visit's weight shared among its articles
-- column season_weight: its days with a purchase, with a weight that decays over 60 days
-- column short_weight: the same, with a weight that decays over 4 visits
-- column long_weight: the same, with a weight that decays over 20 visits
with purchase_days as (
    select
        customer,
        article,
        age,
        count(*) as lines,
        max(quantity) as quantity,
        sum(spend) as spend,
        count(*) over (partition by customer, age) as basket_size
    from {{ ref('customer_purchases') }}
    group by customer, article, age
),

totals as (
    select
        customer,
        purchases.article,
        count(*)::integer as days,
        sum(purchases.lines)::integer as lines,
        min(age) as last_age,
        max(age) as first_age,
        min(visits.visits_since) as visits_since,
        max(visits.visits_since) as visits_since_first,
        max(purchases.quantity) as quantity,
        sum(round(visits.weight * purchases.spend / nullif(visits.spend, 0)))::float as spend_weight,
        sum(visits.weight::double) as weight,
        sum(visits.weight // purchases.basket_size)::float as basket_weight,
        sum((1e6 * exp(-age / 60))::integer)::float as season_weight,
        sum((1e6 * exp(-visits.visits_since / 4))::integer)::float as short_weight,
        sum(visits.long_weight)::float as long_weight
    from purchase_days as purchases
    inner join {{ ref('customer_visits') }} as visits using (customer, age)
    group by customer, purchases.article
)

select
    totals.*,
    totals.weight / 1e6 as interest,
    articles.product,
    articles.category,
    articles.department
from totals
inner join {{ ref('articles') }} as articles using (article)
