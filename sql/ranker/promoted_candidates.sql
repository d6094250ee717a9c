-- The articles of the promotions that suit each customer best.
-- kind: view
{% if rules.promote %}
select
    customer,
    article,
    score
from {{ ref('ranker_nearest') }}
semi join {{ ref('customer_breadth') }} using (customer)
where pool > 0
{% else %}
select
    0 as customer,
    0 as article,
    0::float as score
where false
{% endif %}
