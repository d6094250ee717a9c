-- The same best sellers for everybody.
-- key: article
select
    article,
    popularity as score
from {{ ref('popularity') }}
