-- The vectors that `similar` and `explain` compare articles by. A recipe without vectors has no rows here.
-- kind: view
{% if vectors %}
select
    article,
    vector::float[] as vector  -- a list, since DuckDB's cosine can fail on an array that a left join has made null
from {{ ref('article_vectors') }}
{% else %}
select
    0 as article,
    [0]::float[] as vector
where false
{% endif %}
