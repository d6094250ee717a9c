-- The shortlist with its features, those that compare two groups, and the chances that the prior is a sum of.
-- kind: view
-- column price_against_usual: its price against what the customer usually pays
-- column price_against_paid: its price against what the customer paid for this product
-- column markdown_gap: its share of the full price, less the share at which the customer usually buys
-- column channel_demand: its share of recent purchases in the customer's own mix of channels
-- column channel_lift: its demand in the customer's mix of channels against its demand in all
-- column department_lift: how much more than other customers this one buys from its department
-- column age_gap: how far the customer's age is from that of its buyers
-- column newness_gap: how much longer it has been on sale than what the customer usually buys
-- column due: days since the customer bought it, against its buyers' usual gap
-- column learned_score: its log-probability by the two-tower model
-- column learned_gap: how far that is below the customer's likeliest new article
-- column chances: the reasons why the customer might buy it, each as a number that grows with its chance
select
    * exclude (
        product, category, department, segment, customer_age, buyers_age, main_channel_demand, price_ratio,
        usual_price, usual_price_ratio, usual_days_on_sale, department_share, best_learned_score, channel_bias,
        channel_preference
    ),
    article_price / usual_price as price_against_usual,
    article_price / product_price as price_against_paid,
    price_ratio - usual_price_ratio as markdown_gap,
    customer_channel * main_channel_demand + (1 - customer_channel) * other_channel_demand as channel_demand,
    channel_demand / demand as channel_lift,
    department_share / department_demand as department_lift,
    abs(customer_age - buyers_age)::float as age_gap,
    ln(1 + days_on_sale)::float - usual_days_on_sale as newness_gap,
    (days_since_bought / repeat_gap)::float as due,
    (
        learned_match / 0.12 + ln(coalesce(demand, launch_demand, 1e-7))
        + coalesce(channel_bias * channel_preference, 0)
    )::float as learned_score,
    round((learned_score - best_learned_score) * 1024) / 1024 as learned_gap,  -- exactly 0 for the likeliest
    {
        'repeat': if(interest is null, 0, coalesce(interest * pow(demand, 0.3), 0))::float,
        'staple': coalesce(long_visit_share * sqrt(long_visit_share), 0)::float,
        'best_seller': coalesce(demand, launch_demand, 0),
        'learned': if(interest is null, coalesce(exp(learned_score / 2), 0), 0)::float,
        'learned_best': if(interest is null, coalesce(exp(learned_gap), 0), 0)::float,
        'successor': if(interest is null, coalesce(successor_score * successor_score, 0), 0)::float,
        'viewed': coalesce(view_interest + 4 * cart_interest, 0),
        'proposed': rank_sum + 1e-6::float
    } as chances
from {{ ref('joined_features') }}
