-- The first $max_rows articles for the map: those with a vector first, in the order of the weighted sample.
-- `catalogue_row` is a struct, so that no column of the catalogue can collide with the other names.
with catalogue_row as (
    select nullif(trim(columns(*)::varchar), '') as "\0"  -- noqa: RF05
    from catalogue
)

select
    catalogue_row,
    coalesce(sampled_articles.purchases, 0) as purchases,
    article_vectors.vector,
    article_vectors.vector is not null and sampled_articles.draw is not null as can_be_sampled
from catalogue_row
left join article_vectors using (article_id)
left join sampled_articles using (article_id)
order by article_vectors.vector is null, sampled_articles.draw asc nulls last, article_id asc
limit $max_rows
