-- Making and reading a node. `rows` is a select, and `table` a quoted name.

-- name: create
create or replace {{ object_type | sql }} {{ table | sql }} as {{ rows | sql }}

-- name: create_schema
create schema if not exists {{ name | sql }}

-- name: insert
insert into {{ table | sql }} {{ rows | sql }}

-- name: drop_temp_view
drop view temp.{{ name | identifier }}

-- name: table
from {{ name | identifier }}

-- name: first_rows
from {{ name | identifier }} limit {{ limit }}

-- name: no_rows
from (
{{ rows | sql }}
) limit 0

-- name: numbered
select *, row_number() over () as line from (
{{ rows | sql }}
)

-- name: aliased
with {{ alias | sql }} as not materialized (from {{ table | sql }}) from (
{{ rows }}
)

-- name: labelled_union
-- `parts` has pairs of a mapping from new columns to their values, and a select.
{% for labels, rows in parts %}
{{ ('' if loop.first else 'union all by name') | sql }}
select {% for name, value in labels.items() %}{{ value }} as {{ name | identifier }}, {% endfor %}* from ({{ rows | sql }})
{% endfor %}

-- name: range
-- The rows whose `column` is from `lower` up to but not including `upper`. A bound that is none does not limit.
from (
{{ rows | sql }}
)
where true
{% if lower is not none %}    and {{ column | identifier }} >= {{ lower }}
{% endif %}
{% if upper is not none %}    and {{ column | identifier }} < {{ upper }}
{% endif %}

-- name: duplicate_key
select {{ key | columns }} from ({{ rows | sql }}) group by all having count(*) > 1 limit 1

-- name: row_hash
-- DuckDB's hash collides for some pairs of long strings, so their MD5 is hashed too.
select count(*), sum(hash(
    {% for name in text_columns %}
    if(strlen({{ name | identifier }}::varchar) > 8, md5_number_lower({{ name | identifier }}::varchar), 0),
    {% endfor %}
    {{ columns | columns }}
))
from ({{ rows | sql }})

-- name: shard_members
from {{ members | identifier }} where customer between {{ first_code }} and {{ last_code }}

-- name: shard_ranges
-- Ranges of customers of about equal weight: `count` of them, or else as many as `capacity` requires, and one for each
-- of `slot_count` cores where each would have `min_parallel_weight`.
with weights as (
    select
        customer,
        sum(purchases + {{ base_weight }}) over (order by customer) - purchases - {{ base_weight }} as preceding_weight,
        (select sum(purchases + {{ base_weight }}) from {{ members | identifier }}) as total
    from {{ members | identifier }}
)

select min(customer), max(customer)
from weights
group by preceding_weight // ceil(total / coalesce(
    {{ count }}, greatest(ceil(total / {{ capacity }}), least({{ slot_count }}, total // {{ min_parallel_weight }}))
))::bigint
order by 1

-- name: syntax_tree
select json_serialize_sql($1)

-- name: expression
select {{ expression }}
