-- The articles that can still be bought. Where 100,000 sales have passed without one of an article, it is gone.
-- key: article
-- column demand: its share of all sales, each counted less with age
select
    article,
    coalesce(demand.demand, 1e-9) as demand
from {{ ref('articles') }}
left join {{ ref('article_demand') }} as demand using (article)
where demand.sales_since < 100000 or (select profile.purchases from {{ ref('shop_profile') }} as profile) < 100000
