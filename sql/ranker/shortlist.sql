-- The candidates that get features. In a training period: those bought, and a sample of the others.
-- reads: labels
{% if training %}
with labelled as (
    select
        candidates.*,
        truth.customer is not null as bought
    from {{ ref('candidates') }} as candidates
    left join {{ ref('ground_truth') }} as truth using (customer, article)
),

odds as (
    select
        customer,
        {{ ranker.negatives }} * sqrt({{ [ranker.effort, 1] | max }}) * count(*) filter (bought) / count(*)
            as kept_share
    from labelled
    group by customer
    having bool_or(bought)
)

select labelled.* exclude (bought)
from labelled
inner join odds using (customer)
where
    -- The ranks identify a customer's candidate, and unlike the code of an unsold article no later row changes them.
    labelled.bought or hash(customer, *columns('_rank$'), {{ seed }}) % 1000 < 1000 * odds.kept_share
{% else %}
select * from {{ ref('candidates') }}
{% endif %}
