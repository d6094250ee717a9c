-- Statements that PostgreSQL and SQLite share.

-- name: table_rows
-- `columns`, or all, of the table whose name has the parts `name`. The primary `key` breaks ties in time stably.
select {{ (columns | columns) if columns else '*' | sql }}
from {{ name | map('identifier') | join('.') | sql }}
{% if key %}order by {{ key | columns }}{% endif %}

-- name: no_rows
select * from ({{ query | sql }}
) as given limit 0
