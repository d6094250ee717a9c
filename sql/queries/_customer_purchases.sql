-- The articles that one customer bought, the latest first. The filter is on the code $customer, because a filter
-- on the id would apply only after the whole log was grouped.
select
    article_codes.article_id,
    purchased_articles.purchases,
    purchased_articles.last_day
from coded.purchased_articles
inner join coded.article_codes using (article)
where purchased_articles.customer = $customer
order by purchased_articles.last_day desc, article asc
