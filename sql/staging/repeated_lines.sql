-- The rows that an overlapping export has too. Of equal rows, the one whose status is most final counts, and then the
-- one whose export has most rows of that time.
-- key: line
with copies as (
    select
        *,
        (-progress, -row_count, line) as priority
    from {{ ref('shared_lines') }}
    inner join {{ ref('export_sizes') }} using (export, time)
)

select distinct copies.line
from copies
inner join copies as others on copies.first_copy = others.first_copy and copies.priority > others.priority
left join {{ ref('overlapping_exports') }} as pairs
    on copies.export = pairs.export and others.export = pairs.other_export
where copies.is_certain or pairs.export is not null
