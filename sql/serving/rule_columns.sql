-- What the rules' conditions see of each article: the catalogue and, unless that has columns of their names,
-- its days on sale and its usual recent price.
-- kind: view
select
    known.article_id,
    catalogue.*,
    coalesce(articles.days_on_sale, 0) as days_on_sale,
    prices.price
from {{ ref('known_articles') }} as known
inner join {{ ref('catalogue') }} as catalogue using (article)
left join {{ ref('articles') }} as articles using (article)
left join {{ ref('article_prices') }} as prices on known.article = prices.article and {{ rules.reads_price }}
