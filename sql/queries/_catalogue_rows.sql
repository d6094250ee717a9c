-- The catalogue's rows for $article_ids, with every column as text.
select columns(*)::varchar
from catalogue
where article_id in (select unnest($article_ids::varchar[]))
order by article_id
