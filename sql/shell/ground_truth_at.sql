-- What each customer bought in the days from a date: from ground_truth_at('2020-09-01', days := 7).
-- arguments: as_of, days := {{ horizon }}
select
    customer_codes.customer_id,
    article_codes.article_id,
    catalogue.name
from {{ ref('ground_truth') }}
inner join {{ ref('customer_codes') }} as customer_codes using (customer)
inner join {{ ref('article_codes') }} as article_codes using (article)
inner join {{ ref('catalogue') }} as catalogue using (article)
order by customer, article
