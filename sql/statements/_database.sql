-- Writing a published database, which has the models with integer codes in `coded`, and with ids in `main`.

-- name: create_table
create table coded.{{ name | identifier }} as from (
{{ rows | sql }}
) {{ ('order by customer_id' if is_sorted_by_id else '') | sql }}

-- name: linked_table
from {{ catalog | sql }}.coded.{{ name | identifier }}

-- name: decoded
-- `table` with each of `code_columns`, which are of a kind, joined to its ids. The cold-start list is left out.
select {{ select_list | sql }}
from {{ table | sql }} as coded_rows
{% for column, kind in code_columns.items() %}
left join coded.{{ kind | sql }}_codes as {{ (column ~ '_codes') | identifier }}
    on coded_rows.{{ column | identifier }} = {{ (column ~ '_codes') | identifier }}.{{ kind | sql }}
{% endfor %}
{% if 'customer' in code_columns %}
where coded_rows.customer is distinct from {{ cold_start }}
{% endif %}

-- name: id_column
{{ (column ~ '_codes') | identifier }}.{{ kind | sql }}_id as {{ (column ~ '_id') | identifier }}

-- name: plain_column
coded_rows.{{ column | identifier }}

-- name: create_main_view
-- `comments` has the schema, the column and the text of each column comment.
create view main.{{ name | identifier }} as {{ rows | sql }};
comment on view main.{{ name | identifier }} is {{ description }};
comment on {{ object_type | sql }} coded.{{ name | identifier }} is {{ description }};
{% for schema, column, text in comments %}
comment on column {{ schema | sql }}.{{ name | identifier }}.{{ column | identifier }} is {{ text }};
{% endfor %}

-- name: create_scalar_macro
{{ statement | sql }}
;
comment on macro {{ name | identifier }} is {{ description }}

-- name: table_macro_definition
-- The arguments and the body. `parents` has the select of each model that depends on the arguments.
({{ arguments | sql }}) as table
{% for name, select in parents.items() %}
{{ ('with' if loop.first else ',') | sql }} {{ name | identifier }} as (
{{ select | sql }}
)
{% endfor %}
from (
{{ rows | sql }}
)

-- name: create_table_macro
create macro {{ name | identifier }}{{ definition | sql }};
comment on macro table {{ name | identifier }} is {{ description }}

-- name: cart_size
(select count(*) from query_cart)
