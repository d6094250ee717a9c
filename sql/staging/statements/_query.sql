-- Running the setting `query` on files.

-- name: attach
attach {{ path }} as {{ alias | identifier }} (read_only, type duckdb)

-- name: create_view
create or replace temp view {{ name | identifier }} as {{ rows }}

-- name: begin
-- `databases` has the aliases of the attached files. The zone is fixed, because the machine's never counts.
set search_path = {{ (['memory'] + databases | list) | join('.main,') ~ '.main' }};
set session timezone = 'UTC'

-- name: well_formed_rows
-- A row with extra fields is an error, because the ledger cannot count it.
select * exclude (_file, _line, _overflow)
from ({{ rows }})
where case
    when trim(_overflow) <> ''
        then error({{ label }} || ' has a row with more fields than its header, ending in ' || _overflow)
    else true
end

-- name: rows
from ({{ query | sql }}
)

-- name: end
reset search_path;
{% for name in views %}drop view temp.{{ name | identifier }}; {% endfor %}
{% for alias in databases %}detach {{ alias | identifier }}; {% endfor %}
