-- What the customer has bought, the highest margin first.
select distinct customer, article, doubled(catalogue.margin) * {{ vars.sign }} as score
from {{ ref('customer_history') }}
inner join {{ ref('catalogue') }} as catalogue using (article)
