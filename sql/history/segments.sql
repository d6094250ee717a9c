-- The segments that customers are in. The customers file is taken as it stands, so this tells nothing of the future.
-- reads: past
-- key: segment
-- cache: content
select segment_of(age, segment) as segment
from {{ ref('customer_details') }}
union distinct
select segment_of(null, null) as segment
