-- What a model or a plan.json of an earlier release lacks.

-- name: added_columns
from (
{{ rows }}
)
union all by name
select {% for column in columns %}null::double as {{ column | identifier }}, {% endfor %}

where false

-- name: format_1_article_status
select *, place as recipe_rank from (
{{ rows | sql }}
)

-- name: format_2_tower_model
select 0 as kind, article as key, vector from ranker_vectors
union all
select 1, * from ranker_gates

-- name: format_2_profiled_customers
select distinct customer from ranker_profiles
