-- A weighted sample of $max_rows articles, those that still sell first.
select article_id
from sampled_articles
left join popularity using (article_id)
order by popularity.popularity is null, sampled_articles.draw
limit $max_rows
