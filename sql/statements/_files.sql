-- Writing a relation, which these statements know as `exported_rows`.

-- name: copy
copy exported_rows to {{ path }} ({{ options }}, use_tmp_file false)

-- name: create_gathered
create or replace temp table {{ table | identifier }} as from exported_rows

-- name: insert_gathered
insert into {{ table | identifier }} from exported_rows

-- name: select_gathered
from {{ table | identifier }}

-- name: drop_gathered
drop table if exists temp.{{ table | identifier }}

-- name: get_time_zone
select current_setting('TimeZone')

-- name: set_time_zone
set TimeZone = {{ zone }}

-- name: escaped_header
select list_transform({{ names }}, lambda name: {{ text }})

-- name: escaped_text
-- A leading apostrophe keeps a spreadsheet from running text as a formula. A number or a phone number is no formula.
-- The characters are a string and not a list, for which DuckDB would plan a join in each column.
case
    when ascii({{ text }}) > 64 or ascii({{ text }}) between 48 and 57 then {{ text }}
    when not contains(e'=+-@\t\r', left(ltrim({{ text }}, ' '), 1)) then {{ text }}
    when regexp_full_match({{ text }}, '[+-][0-9][0-9 .,]*|\+[0-9][0-9 ()-]{6,}| *') then {{ text }}
    else '''' || {{ text }}
end
