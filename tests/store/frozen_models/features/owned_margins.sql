-- key: customer
select customer, avg(margin) as usual_margin, max(interest) as top_interest
from {{ ref('customer_articles') }} inner join {{ ref('catalogue') }} using (article) group by customer
