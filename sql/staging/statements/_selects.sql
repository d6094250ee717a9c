-- Selects over the scans of _scans.sql.

-- name: columns
select
{% for name, expression in columns.items() %}    {{ expression }} as {{ name | identifier }},
{% endfor %}    _file, _line, _overflow
from ({{ rows }})

-- name: union
{% for rows in selects %}{{ ('' if loop.first else 'union all by name\n') | sql }}({{ rows }})
{% endfor %}

-- name: keyed_rows
-- `rows`, whose first column is `_id`, numbered in file order.
select
    row_number() over () as _row,
    _id,
    trim(_overflow) <> '' as _is_malformed,
    * exclude (_id, _file, _line, _overflow)
from ({{ rows }})
