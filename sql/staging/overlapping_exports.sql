-- The pairs of exports that hold the same purchases where their periods meet, in both orders. Two stores' guests buy
-- the same things by chance, so customers' rows decide where there are any: half of one side's must be in the other.
-- key: export, other_export
with matches as (
    select
        lines.export,
        others.export as other_export,
        count(*) as match_count,
        count(*) filter (lines.has_customer) as customer_match_count
    from {{ ref('shared_lines') }} as lines
    inner join {{ ref('shared_lines') }} as others on lines.first_copy = others.first_copy
    where lines.export != others.export
    group by all
),

export_days as (
    select distinct
        export,
        time::date as day,
        min(time) over (partition by export) as first_time,
        max(time) over (partition by export) as last_time
    from {{ ref('export_sizes') }}
),

common_periods as (
    select
        sizes.export,
        others.export as other_export,
        sum(sizes.row_count) as row_count,
        nullif(sum(sizes.customer_row_count), 0) as customer_row_count
    from {{ ref('export_sizes') }} as sizes
    inner join export_days as others on sizes.time::date = others.day
    where sizes.time between others.first_time and others.last_time
    group by all
)

select
    export,
    other_export
from matches
inner join common_periods using (export, other_export)
window both_sides as (partition by least(export, other_export), greatest(export, other_export))
qualify coalesce(
    customer_match_count >= 0.5 * min(customer_row_count) over both_sides,
    match_count >= 0.9 * min(row_count) over both_sides
)
