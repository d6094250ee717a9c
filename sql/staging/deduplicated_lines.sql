-- Every row of the log, with the reason `repeated_rows` where another file has it too.
-- kind: view
{% if input.may_overlap %}
select lines.* replace (if(repeated.line is null, lines.reason, 'repeated_rows') as reason)
from {{ ref('hashed_lines') }} as lines
left join {{ ref('repeated_lines') }} as repeated on lines.line = repeated.line
{% else %}
from {{ ref('hashed_lines') }}
{% endif %}
