-- No two customer ids of the log have the same hash, which would merge their purchases.
with collisions as (
    select customer_hash
    from {{ ref('log_customers') }}
    group by customer_hash
    having count(*) > 1
)

select
    format(
        'the customer ids ''{}'' and ''{}'' have the same hash. To use another hash, save this as '
        || 'sql/macros/id_hash.sql: create macro id_hash(id) as md5_number_lower(id)',
        min(given_id), max(given_id)
    ) as problem
from {{ ref('log_customers') }}
semi join collisions using (customer_hash)
group by customer_hash
