-- How each customer shops.
-- key: customer
-- column days_since_visit: days since the customer's last purchase
-- column visits: on how many days the customer has bought
-- column visit_size: how many articles the customer buys at a time
-- column usual_price: the price that the customer usually pays
-- column usual_price_ratio: the share of the full price that the customer usually pays
-- column customer_channel: the share of the customer's purchases in the main channel
-- column usual_days_on_sale: how long articles have been on sale when the customer buys them, as a logarithm
-- column repeat_share: the share of the customer's purchases that are repeats
with visits as (
    select
        customer,
        min(age) as days_since_visit,
        count(*)::integer as visits,
        avg(articles)::float as visit_size,
        (sum(prices) / sum(articles))::float as usual_price,
        (sum(price_ratios) / sum(articles))::float as usual_price_ratio,
        (sum(weight::double * in_main_channel) / sum(weight::double * articles))::float as customer_channel,
        (sum(round(weight * log_days_on_sale)) / sum(weight::double * articles))::float as usual_days_on_sale
    from {{ ref('customer_visits') }}
    group by customer
),

repeats as (
    select
        customer,
        (1 - count(*) / sum(times_bought))::float as repeat_share
    from {{ ref('customer_article') }}
    group by customer
)

select *
from visits
left join repeats using (customer)
