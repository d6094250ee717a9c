-- How many rows each export of the log has at each time. Empty if no two exports have an equal row.
-- key: export, time
select
    {{ input.exports }}[file + 1] as export,
    time,
    count(*) as row_count,
    count(customer_hash) as customer_row_count
from {{ ref('hashed_lines') }}
where article_id is not null and time is not null and exists (from {{ ref('shared_lines') }})
group by all
