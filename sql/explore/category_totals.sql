-- The purchases before the cut-off per category, and per product group of H&M's.
-- needs: category
-- kind: view
-- column level: the column of the catalogue
-- column rank: 1 for the level's value that was bought most often
with article_categories as (
    select
        totals.purchases,
        columns({{ input.category_columns }})::varchar
    from {{ ref('catalogue') }}
    inner join (select
        article,
        purchases
    from {{ ref('article_totals') }}) as totals using (article)
)

select
    level,
    label,
    sum(purchases)::bigint as purchases,
    row_number() over (partition by level order by sum(purchases) desc, label asc) as rank
from article_categories
unpivot (label for level in (columns(* exclude (purchases))))
group by level, label
