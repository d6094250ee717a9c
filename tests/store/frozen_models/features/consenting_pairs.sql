-- column has_consent: the customer has agreed to mails
select customer, article, (consent::varchar in ('yes', 'true'))::integer as has_consent
from {{ ref('shortlist') }}
inner join {{ ref('customer_details') }} using (customer)
