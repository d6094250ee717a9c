-- Each customer id of the log that has a purchase or another event, with the id that hmrec uses and its first row.
-- An id that the customers file has only as the same number is written as it is there.
-- column given_id: as the log writes it, but see the macro folded_id
with first_rows as (
    select
        customer_hash,
        first_row(time, line) as first_seen,
        min(if(reason is null, time, null))::date as first_day
    from {{ ref('deduplicated_lines') }}
    where customer_hash is not null and (reason is null or (reason = 'other_events' and time is not null))
    group by customer_hash
),

ids as (
    select distinct
        customer_hash,
        given_id
    from {{ ref('log_customer_ids') }}
),

numbers as (
    select
        as_number(customer_id) as number,
        min(customer_id) as customer_id
    from {{ ref('named_customers') }}
    where number is not null
    group by number
    having count(*) = 1
)

-- If the customers file has the id itself, that is the only one with its number, or the number is ambiguous.
select
    first_rows.*,
    ids.given_id,
    coalesce(numbers.customer_id, ids.given_id) as customer_id
from ids
inner join first_rows using (customer_hash)
left join numbers on as_number(ids.given_id) = numbers.number
