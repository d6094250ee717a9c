-- The customer's own articles, by decayed count and by how they sell now.
-- key: customer, article
-- places: 80
-- kind: view
select
    owned.customer,
    article,
    owned.interest * pow(selling.demand, 0.2) as score
from {{ ref('customer_article') }} as owned
inner join {{ ref('selling_articles') }} as selling using (article)
