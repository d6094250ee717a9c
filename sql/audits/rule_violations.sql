-- No list has an article that is not eligible, and no list of `audited_customers` breaks any other rule.
with violations as (
    select 'rules.allow, rules.deny or rules.where' as broken_rule
    from {{ ref('recommendations') }}
    where (article in (select eligible.article from {{ ref('eligible_articles') }} as eligible)) is not true
    union all
    select broken_rule
    from {{ ref('list_violations', over='audited_customers') }}
    where broken_rule is not null
)

select format('the lists break {} in at least {:,} slots.', broken_rule, count(*)) as problem
from violations
group by broken_rule
