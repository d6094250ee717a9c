-- The articles in the category of the customer's latest purchase.
select distinct customer, others.article, -others.article as score
from {{ ref('last_purchases') }}
inner join {{ ref('articles') }} as latest using (article)
inner join {{ ref('articles') }} as others using (category)
where recency = 1
