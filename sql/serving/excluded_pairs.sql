-- What a customer must not be offered, and the setting that says so.
-- key: customer, article
-- kind: cached
-- column removed_by: the setting that excludes the article
with exclusions as (
    select
        customer,
        article,
        'rules.exclude_bought' as removed_by
    from {{ ref('customer_history') }}
    where {{ rules.exclude_bought_days }} > 0 and age <= {{ rules.exclude_bought_days }}
    union all
    select
        customer,
        article,
        'rules.max_repeats' as removed_by
    from {{ ref('customer_history') }}
    where {{ rules.max_repeats }} = 0
    union all
    select
        customer,
        article,
        'rules.exclude_returned' as removed_by
    from {{ ref('returned_pairs') }}
    semi join {{ ref('customers') }} using (customer)
    where {{ rules.exclude_returned }}
    union all
    select
        customer,
        article,
        'rules.exclude_sent' as removed_by
    from {{ ref('sent_pairs') }}
    semi join {{ ref('customers') }} using (customer)
    {% if recipe == 'product2vec' and product2vec.exclude_history %}
    union all
    select
        customer,
        article,
        'product2vec.exclude_history' as removed_by
    from {{ ref('product2vec_purchases') }}
    {% endif %}
)

select
    customer,
    article,
    max(removed_by) as removed_by
from exclusions
group by customer, article
