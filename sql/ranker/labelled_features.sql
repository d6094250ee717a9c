-- In a training period: the features, and whether the customer went on to buy the article.
-- kind: view
-- column bought: the label
-- column importance: what the customer counts for, on the rows that they bought
select
    features.*,
    truth.customer is not null as bought,
    truth.importance
from {{ ref('compared_features') }} as features
left join {{ ref('training_truth') }} as truth using (customer, article)
