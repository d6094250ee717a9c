-- Reading from PostgreSQL. The statements from `unchanged` on are expressions that read one `column`.

-- name: begin
begin isolation level repeatable read, read only

-- name: disable_option
set local {{ option | identifier }} = 0

-- name: tables
-- The name, readable columns, schema if off the search path, and primary key of each table that lacks `marker`.
select
    relname::text,
    array(
        select attname::text from pg_attribute
        where attrelid = class.oid and attnum > 0 and not attisdropped
            and has_column_privilege(class.oid, attnum, 'select')
        order by attnum
    ),
    case when pg_table_is_visible(class.oid) then '' else nspname::text end,
    array(
        select attname::text from pg_constraint
        inner join pg_attribute on attrelid = conrelid and attnum = any(conkey)
        where conrelid = class.oid and contype = 'p' and has_column_privilege(class.oid, attnum, 'select')
        order by array_position(conkey, attnum)
    )
from pg_class as class
inner join pg_namespace as namespace on relnamespace = namespace.oid
where relkind in ('r', 'p', 'v', 'm', 'f') and not relispartition
    and nspname !~ '^(pg_|information_schema$)' and has_schema_privilege(namespace.oid, 'usage')
    and obj_description(class.oid, 'pg_class') is distinct from {{ marker }}
order by nspname, relname

-- name: rows
-- `expressions` over the result of `query`, whose columns are renamed to `aliases`.
select {{ expressions | join(', ') | sql }} from ({{ query | sql }}
) as given ({{ aliases | columns }})

-- name: unchanged
{{ column | identifier }}

-- name: text
{{ column | identifier }}::text

-- name: text_array
{{ column | identifier }}::text[]

-- name: float
-- As text, 1.250 might be taken for over a thousand.
{{ column | identifier }}::numeric::float8

-- name: float_array
{{ column | identifier }}::float8[]

-- name: finite_time
case when isfinite({{ column | identifier }}) then {{ column | identifier }} end

-- name: integer_text
trunc({{ column | identifier }})::text

-- name: has_long_integers
-- True for whole numbers of which some have more than `digits` digits.
bool_and({{ column | identifier }} = trunc({{ column | identifier }}))
and bool_or(abs({{ column | identifier }}) >= {{ 10 ** digits }} and {{ column | identifier }} != 'NaN')
