-- What rules.max_repeats counts: each customer's articles or, under rules.bought_by, the groups of those.
select distinct
    customer,
    articles.bought_group
from {{ ref('customer_history') }}
inner join {{ ref('article_classes') }} as articles using (article)
where {{ rules.max_repeats }} > 0
