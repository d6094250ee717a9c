-- For `audited_customers`: each way in which a finished list breaks a rule, or is not as long as the rules allow.
-- column broken_rule: the settings that the list breaks; null if its length is wrong or it has an article twice
{% from 'serving/_filters.sql' import keep_allowed with context %}
{% from 'serving/_groups.sql' import join_groups with context %}
with slots as (
    select
        customer,
        article
    from {{ ref('recommendations') }}
    semi join {{ ref('customers') }} using (customer)
),

group_sizes as (
    select
        customer,
        group_code,
        cap,
        count(*) as article_count
    from {{ join_groups('slots' | sql) }}
    group by all
),

unlisted as not materialized (
    select
        customer,
        article
    from {{ ref('customers') }} as customers
    cross join {{ ref('eligible_articles') }}
    anti join slots using (customer, article)
    where customers.is_short
)

select
    customer,
    coalesce(excluded.removed_by, 'rules.where, rules.within_bought or rules.bought_by') as broken_rule
from slots
anti join {{ keep_allowed('slots' | sql) }} using (customer, article)
left join {{ ref('excluded_pairs') }} as excluded using (customer, article)
union all
select
    customer,
    coalesce('rules.max_per.' || groups.capped_column, 'rules.max_repeats') as broken_rule
from group_sizes
left join (select distinct
    group_code,
    capped_column
from {{ ref('group_members') }}) as groups using (group_code)
where group_sizes.article_count > group_sizes.cap
union all
select
    customer,
    null as broken_rule
from slots
group by customer
having count(*) > least(count(distinct article), {{ k }})
union all
select distinct
    customer,
    null as broken_rule
from {{ keep_allowed('unlisted' | sql) }}
anti join (
    select *
    from {{ join_groups('unlisted' | sql) }}
    semi join (
        from group_sizes
        where article_count >= cap
    ) using (customer, group_code)
) using (customer, article)
