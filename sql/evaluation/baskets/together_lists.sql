-- What `together` offers for each tested basket.
select
    cart as customer,
    rank,
    article,
    source
from {{ ref('related_lists') }}
