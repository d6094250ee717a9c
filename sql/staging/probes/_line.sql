-- The first line of a file on which a column has a value.
select coalesce(_line, {{ header_lines }} + row_number() over ()) as line
from ({{ rows }})
qualify starts_with({{ value }}, time_parts(value).local) or starts_with({{ value }}, value)
order by line
limit 1
