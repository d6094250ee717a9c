-- Purchases whose price is no number. They are kept, without a price.
-- severity: notice
-- needs: price
select
    format(
        '{:,} purchases have a price that is no number, first in {}, line {}: ''{}''. They count, without a price.',
        count(*),
        min_by(log_files.path, lines.line),
        min_by(coalesce(lines.file_line, lines.line + log_files.line_shift), lines.line),
        min_by(lines.value, lines.line)
    ) as problem
from {{ ref('deduplicated_lines') }} as lines
inner join {{ ref('log_files') }} as log_files on lines.file = log_files.file
where lines.reason is null and lines.value is not null
having count(*) > 0
