-- The customer's history with the article's product, in any colour or size.
-- key: customer, product
-- needs: product
-- column days_since_product: days since the customer bought this product
-- column product_interest: the customer's purchases of this product, each counted less with age
-- column product_recent_interest: the same, with a weight that decays over a week
-- column product_price: the most that the customer paid for this product
-- column product_channel: the share of the customer's purchases of this product in the main channel
select
    customer,
    product,
    min(age) as days_since_product,
    (sum(weight) / 1e6)::float as product_interest,
    (sum(round(1e6 * exp(-age / 7))) / 1e6)::float as product_recent_interest,
    max(price) as product_price,
    avg(in_main_channel)::float as product_channel
from {{ ref('customer_purchases') }}
semi join {{ ref('active_articles') }} using (product)
group by customer, product
