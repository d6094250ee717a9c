-- What became of each row of the log.
-- key: reason
-- publish: table
with counted as (
    select
        coalesce(reason, case when customer_hash is null then 'guests' else 'kept' end) as reason,
        count(*) as lines
    from {{ ref('deduplicated_lines') }}
    group by all
    union all
    select
        unnest(['kept', 'guests', 'returns']) as reason,
        0 as lines
)

select
    reason,
    sum(lines)::bigint as lines
from counted
group by reason
order by list_position(['kept', 'guests', 'returns'], reason) nulls last, reason
