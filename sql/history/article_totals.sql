-- How often each article was bought before the cut-off, by guests too.
-- key: article
-- column rank: 1 for the article bought most often
select
    article,
    count(*) as purchases,
    row_number() over (order by count(*) desc, article asc) as rank
from {{ ref('sales') }}
group by article
