-- What the customer has viewed, put in a cart or wished for, the latest and the most often first.
-- key: customer, article
-- places: 40
-- kind: view
select
    customer,
    article,
    (view_interest + 4 * cart_interest) / pow(events_since + 2, 0.25) as score
from {{ ref('customer_events') }}
