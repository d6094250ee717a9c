-- The articles sold before the cut-off. A product or category is coded by its first article.
-- reads: past
-- key: article
-- cache: content
-- column days_on_sale: days from the first sale to the cut-off
select
    article,
    ({{ cutoff }} - codes.first_day)::integer as days_on_sale,
    if(catalogue.product is null, article, min(article) over (partition by catalogue.product)) as product,
    min(article) over (partition by catalogue.category) as category,
    min(article) over (partition by catalogue.{{ input.broadest_category }}) as department
from {{ ref('article_codes') }} as codes
inner join {{ ref('catalogue') }} as catalogue using (article)
where codes.first_day < {{ cutoff }}
