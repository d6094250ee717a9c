-- What the sources propose for each customer, with each source's rank, and the score of a source of your own.
-- kind: view
-- column rank_sum: the sum of its reciprocal ranks in the sources
-- column source: the source that ranked it best
with merged as (
    select
        customer,
        article,
        {% for source in models('candidates') %}
        min(if(source_number = {{ loop.index }}, rank::float, null)) as {{ (source.name ~ '_rank') | identifier }},
        {% if source.own %}  -- noqa: LT02
        min(if(source_number = {{ loop.index }}, score, null)) as {{ (source.name ~ '_score') | identifier }},
        {% endif %}
        {% endfor %}
        sum(round(1e6 / (rank + 2))) as rank_sum,
        min(rank * 1024 + source_number) % 1024 as best_source
    from {{ ref('source_candidates') }}
    group by customer, article
)

select
    * exclude (rank_sum, best_source),
    coalesce(rank_sum / 1e6, 0)::float as rank_sum,
    -- An enum is cheaper to carry on each candidate than text.
    ({{ models('candidates') | map(attribute='name') | list }}::enum(
        {{ ([''] + models('candidates') | map(attribute='name') | list) | map('literal') | join(', ') | sql }}
    )[])[best_source] as source
from merged
