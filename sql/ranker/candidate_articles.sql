-- The articles that sources may propose: the eligible ones. But in a large shop whose rules remove under 5 % of the
-- demand it is all of them, and the rules act on the scores, so that a small change of stock scores nobody again.
-- reads: past
-- key: article
-- cache: content
with removed as (
    select coalesce(sum(demand::decimal(18, 15)), 0) as share
    from {{ ref('article_demand') }}
    anti join {{ ref('eligible_articles') }} using (article)
)

select known.article
from {{ ref('known_articles') }} as known
cross join removed
cross join {{ ref('shop_profile') }} as profile
where
    (profile.breadth < 1 and removed.share < 0.05)
    or known.article in (select eligible.article from {{ ref('eligible_articles') }} as eligible)
