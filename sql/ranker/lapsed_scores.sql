-- Scores for the customers whom the trees do not rank. The odds of an article are its demand times a lift: that of
-- the two-tower model, which learns from first-time purchases only, plus 100 for each day on which it was bought.
-- kind: view
-- column score: from 0 to 1
with found as (
    select {{ ('distinct' if rules.promote else '') | sql }}  -- An article can be in several pools.
        customer,
        article,
        exp(score) as odds
    from {{ ref('ranker_nearest') }}
    anti join {{ ref('customer_breadth') }} using (customer)
),

owned as (
    select
        customer,
        article,
        100 * count(distinct purchases.age) * any_value(selling.demand) as odds
    from {{ ref('ranker_profiles') }} as purchases
    anti join {{ ref('customer_breadth') }} using (customer)
    inner join {{ ref('selling_articles') }} as selling using (article)
    group by customer, article
)

select
    customer,
    article,
    (1 - 1 / (1 + coalesce(found.odds, 0) + coalesce(owned.odds, 0)))::float as score,
    if(owned.odds is null, 'learned_neighbours', 'bought_before') as source
from found
full join owned using (customer, article)
