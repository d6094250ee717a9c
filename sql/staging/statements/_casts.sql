-- Expressions that read one `column` of an input file. `text` is the same column as text, which is null if blank.

-- name: absent
null::varchar

-- name: unchanged
{{ column | identifier }}

-- name: text
nullif({{ column | identifier }}, '')

-- name: padded_text
trimmed({{ column | identifier }})

-- name: fraction_as_text
number_as_text({{ column | identifier }})

-- name: as_text
{{ column | identifier }}::varchar

-- name: as_json
{{ column | identifier }}::json::varchar

-- name: binary_as_text
binary_as_text({{ column | identifier }})

-- name: instant
{{ column | identifier }}::timestamptz

-- name: local_time
timezone({{ zone }}, {{ column | identifier }})

-- name: with_clock
-- The day of a typed time `value`, or else `text`, followed by a time of day.
nullif(concat_ws(' ', coalesce({{ value }}::date::varchar, {{ text }}), {{ clock }}), '')

-- name: english_month
english_month({{ text }}, {{ months | list }}, {{ months.values() | list }})

-- name: date
coalesce({{ value }}::timestamp, parse_time({{ text }}, {{ formats }}, {{ zone }}::varchar))::date

-- name: no_description
null::struct(name varchar)

-- name: no_date
null::date

-- name: given_text
{{ text }}

-- name: stored_integer
{{ column | identifier }}

-- name: integer
try_cast(narrow_digits({{ text }}) as bigint)

-- name: plain
try_cast({{ column | identifier }} as double)

-- name: point
finite(parse_number({{ text }}, '.'))

-- name: comma
finite(parse_number({{ text }}, ','))

-- name: finite
finite({{ column | identifier }})

-- name: vector
parse_vector({{ text }})

-- name: floats
as_floats({{ column | identifier }})

-- name: all_columns
-- A select list of every column, in which `casts` has the expression of some.
*{% if casts %} replace (
{% for column, expression in casts.items() %}    {{ expression }} as {{ column | identifier }},
{% endfor %}){% endif %}
