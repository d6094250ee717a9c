-- Says when ids in the file of rules.allow or rules.deny are not the shop's.
-- severity: notice
select
    format(
        '{:,} of the {:,} ids in {} are not articles of this shop, such as ''{}''.',
        count(*) - count(article), count(*), setting, min(given_id) filter (article is null)
    ) as problem
from {{ ref('rule_articles') }}
group by setting
having count(article) < count(*)
order by setting
