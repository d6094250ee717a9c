-- The rows that have an equal row in another export. Equal rows within one export are distinct purchases, so the
-- second of them matches only another export's second.
-- key: line
-- column first_copy: the first line among the equal rows
-- column is_certain: an order id, with a customer or a time of day, rules out a match by chance
-- column progress: how final the order's status is: 0 if failed or unfinished, 2 if cancelled or returned, else 1
with shared_days as (
    select day
    from (
        select distinct
            file,
            time::date as day
        from {{ ref('hashed_lines') }}
    )
    group by day
    having count(distinct {{ input.exports }}[file + 1]) > 1
),

lines as not materialized (
    select
        *,
        {{ input.exports }}[file + 1] as export,
        hash(time, customer_hash) as visit
    from {{ ref('hashed_lines') }} as all_lines
    semi join shared_days on all_lines.time::date = shared_days.day
    where article_id is not null and reason is distinct from 'repeated_transactions'
),

shared_visits as (  -- Files that split a log by customer share every day, and too many rows to sort.
    select visit
    from lines
    group by visit
    having min(export) != max(export)
),

keyed as (
    select
        *,
        -- An order's line is the same line though a later export corrects its quantity or price.
        (
            time, customer_hash, article_id, order_id, origin,
            case when order_id is null then (quantity, price, channel) end,
            quantity < 0,
            case when reason = 'other_events' then value end
        ) as content,
        row_number() over (partition by export, content order by line) as occurrence
    from lines
    semi join shared_visits using (visit)
)

select
    line,
    time,
    export,
    customer_hash is not null as has_customer,
    min(line) over copies as first_copy,
    order_id is not null and (has_customer or time != time::date) as is_certain,
    case
        when reason = 'unfinished' or list_has_any([status, second_status], {{ input.statuses.failed }}) then 0
        when reason in ('cancelled', 'returns') then 2
        else 1
    end as progress
from keyed
window copies as (partition by content, occurrence)
qualify count(*) over copies > 1
