-- Under rules.bought_by: the groups, such as products, of which a customer must not be offered any article.
-- column removed_by: the setting that excludes the group
with purchases as (
    select
        customer,
        articles.bought_group,
        min(age) <= {{ rules.exclude_bought_days }} as is_recent
    from {{ ref('customer_history') }}
    inner join {{ ref('article_classes') }} as articles using (article)
    where {{ rules.excludes_groups }}
    group by customer, articles.bought_group
)

select
    customer,
    bought_group,
    if(is_recent, 'rules.exclude_bought', 'rules.max_repeats') as removed_by
from purchases
where is_recent or {{ rules.max_repeats }} = 0
