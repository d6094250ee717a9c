-- Each source's best allowed articles for each customer, with their ranks. A promotion's articles have no source.
-- kind: view
-- column source_number: the source's position among the sources, from 1
-- column rank: 1 for the source's best article for the customer
{% set names = models('candidates') | map(attribute='name') | list %}
select
    customer,
    article::integer as article,
    list_position({{ names }}::varchar[], source) as source_number,
    score::float as score,
    rank::integer as rank
from (
    from {{ ref('personal_candidates') }}
    union all by name
    from {{ ref('shared_candidates') }}
    union all by name
    from {{ ref('promoted_candidates') }}
)
{% if 'learned_neighbours' in models('candidates') | rejectattr('own') | map(attribute='name') %}
union all
select  -- The search has applied the rules and the limit, and gives its own ranks.
    customer,
    article,
    {{ names.index('learned_neighbours') + 1 }} as source_number,
    score,
    rank
from {{ ref('learned_neighbours') }}
{% endif %}
