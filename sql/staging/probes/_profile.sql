-- For each column: its non-null rows, its distinct values, and the 500 most frequent with their row counts.
with value_counts as (
    select
        column_name,
        value,
        count(*) as row_count
    from (select * exclude (_line, _overflow) replace (_file::varchar as _file) from ({{ rows }}))
    unpivot (value for column_name in (columns(*)))
    group by column_name, value
)

select
    column_name,
    sum(row_count)::bigint as filled_count,
    count(*) as distinct_count,
    min_by((value, row_count), (-row_count, value), 500) as top_values
from value_counts
group by column_name
