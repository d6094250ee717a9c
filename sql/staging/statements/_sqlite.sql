-- Reading from SQLite. The statements from `storage_class` on are expressions that read one `column`.

-- name: begin
begin

-- name: tables
-- The tables and views whose definition holds hmrec's comment `marker` or, unless `is_exported`, lacks it.
select name
from sqlite_master
where type in ('table', 'view') and name not glob 'sqlite_*' and (instr(sql, {{ marker }}) > 0) = {{ is_exported | int }}
order by name

-- name: rows
-- `expressions` over the result of `query`, whose columns are renamed to `aliases`.
with hmrec_rows ({{ aliases | columns }}) as ({{ query | sql }}
)
select {{ expressions | join(', ') | sql }} from hmrec_rows

-- name: storage_class
-- The one type that holds all values exactly.
{% set value = column | identifier %}
case
    when max(typeof({{ value }}) in ('text', 'blob')) then 'text'
    when max(typeof({{ value }}) = 'real')
        then iif(max(typeof({{ value }}) = 'integer' and {{ value }} not between -9e15 and 9e15), 'text', 'real')
    when max(typeof({{ value }}) = 'integer') then 'integer'
    else 'text'
end

-- name: integer
{{ column | identifier }}

-- name: real
cast({{ column | identifier }} as real)

-- name: text
{% set value = column | identifier %}
case
    when typeof({{ value }}) = 'blob' then lower(hex({{ value }}))
    when typeof({{ value }}) = 'real' and {{ value }} = cast({{ value }} as integer) and abs({{ value }}) < 9e15
        then cast(cast({{ value }} as integer) as text)
    else cast({{ value }} as text)
end
