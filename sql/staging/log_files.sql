-- The log's files, each with what turns a position in the whole input into a line of the file.
with sizes as (
    select
        file,
        count(*) as lines
    from {{ ref('hashed_lines') }}
    group by file
)

select
    file,
    lines,
    {{ input.log_files | map(attribute='path') | list }}[file + 1] as path,
    {{ input.log_files | map(attribute='header_lines') | list }}[file + 1]
    - (sum(lines) over (order by file) - lines)::bigint as line_shift
from sizes
