-- The id behind each customer hash of the log. An id can have several rows, because each file is cached on its own.
-- kind: partitioned
with distinct_ids as (
    select distinct customer_id
    from {{ ref('log_lines') }}
)

select
    id_hash(folded_id(customer_id)) as customer_hash,
    folded_id(customer_id) as given_id
from distinct_ids
where customer_id is not null
