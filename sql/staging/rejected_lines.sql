-- The rows of the log that are neither purchases nor returns.
-- publish: table
-- column line: the line in the file; for parquet, the row
-- column value: what could not be read, or else the row's main fields
with rejected as not materialized (
    from {{ ref('deduplicated_lines') }}
    where reason not in ('returns', 'not_sampled')
),

customer_ids as (
    select
        customer_hash,
        min(given_id) as customer_id
    from {{ ref('log_customer_ids') }}
    semi join rejected using (customer_hash)
    group by customer_hash
)

select
    log_files.path as file,
    coalesce(rejected.file_line, rejected.line + log_files.line_shift) as line,
    rejected.reason,
    case
        when rejected.reason != 'repeated_rows' then rejected.value
        else concat_ws(' | ', rejected.time, customer_ids.customer_id, rejected.article_id)
    end as value
from rejected
inner join {{ ref('log_files') }} as log_files on rejected.file = log_files.file
left join customer_ids on rejected.customer_hash = customer_ids.customer_hash
order by rejected.line
