-- The articles whose id is a number that no other article's is, so that 108775015 finds 0108775015.
-- kind: view
-- publish: view
-- column number: the id without leading zeros or .0
select
    as_number(article_id) as number,
    min(article) as article
from {{ ref('article_codes') }}
where number is not null
group by number
having count(*) = 1
