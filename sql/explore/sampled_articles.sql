-- The sold articles in a seeded random order, weighted by purchases.
-- kind: view
-- column draw: the position in that order; the first n are a sample weighted by purchases
select
    article,
    purchases,
    row_number() over (
        order by -ln((hash(article, {{ seed }}) % 1000000007 + 1) / 1000000008) / purchases, article
    ) as draw
from {{ ref('article_totals') }}
