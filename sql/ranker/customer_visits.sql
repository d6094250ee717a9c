-- The days on which each customer bought, and what each counts for. Weights are in millionths, so that their sums do
-- not depend on the order of the rows.
-- column articles: the number of articles bought, each as often as it has a line
-- column prices: the sum of their prices
-- column price_ratios: the sum of their prices as shares of the full price
-- column spend: what the customer paid, in 65,536ths
-- column in_main_channel: how many were made in the main channel
-- column log_days_on_sale: the sum of the logarithms of how long the articles had been on sale
-- column visits_since: how many visits came after this one
-- column weight: 1 / sqrt(age)
-- column long_weight: a weight that decays over 20 visits
select
    customer,
    age,
    count(*)::integer as articles,
    sum(round(price * 65536)) / 65536 as prices,
    sum(round(1024 * price / full_price)) / 1024 as price_ratios,
    sum(spend) as spend,
    sum(in_main_channel)::integer as in_main_channel,
    sum(round(1000 * ln(1 + greatest(days_on_sale - age, 0)))) / 1000 as log_days_on_sale,
    (row_number() over (partition by customer order by age) - 1)::integer as visits_since,
    (1e6 / sqrt(age))::integer as weight,
    (1e6 * exp(-visits_since / 20))::integer as long_weight
from {{ ref('customer_purchases') }}
group by customer, age
