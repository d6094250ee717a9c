-- Each list of `audited_customers` has k distinct articles, unless no other may be added to it.
select 'no article is eligible: the rules remove them all.' as problem
from {{ ref('eligible_articles') }}
having count(*) = 0
union all
select format('at least {:,} lists are short, too long, or have an article twice.', count(distinct customer)) as problem
from {{ ref('list_violations', over='audited_customers') }}
where broken_rule is null
having count(*) > 0
