-- Each training period's shortlist, with its features. Where there are more than 600,000 rows times
-- `ranker.effort`, or two million, a sample of the customers stands for all.
-- kind: view
with sizes as (
    select
        customer,
        count(*) as candidates
    from {{ ref('labelled_features', over='training_periods') }}
    group by customer
),

sampled as (
    select customer
    from sizes
    qualify
        sum(candidates) over (order by hash(customer, {{ seed }}), customer) - candidates
        < least(600000 * {{ ranker.effort }}, 2000000)
)

select * exclude (source)
from {{ ref('labelled_features', over='training_periods') }}
semi join sampled using (customer)
