-- How many customers, and how many articles, have each number of purchases from 1 up.
-- kind: view
-- column per: customer or article
-- column members: the customers or articles with exactly that many purchases
select
    'customer' as per,
    purchases,
    count(*) as members
from {{ ref('everybody') }}
where purchases > 0
group by purchases
union all
select
    'article' as per,
    purchases,
    count(*) as members
from {{ ref('article_totals') }}
group by purchases
