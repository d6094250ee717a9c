-- The log's lines with the fields of their order, and with the customer's lasting id where each order has another.
-- kind: view
with lines as (
    select
        *,
        row_number() over () as position
    from {{ ref('filled_log' if input.fills_down else 'raw_log') }}
),

orders as (
    select
        *,
        coalesce(as_number(order_id), order_id) as order_key
    from {{ ref('raw_orders') }}
    where is_header is not true
    -- Of an order that was exported twice, the copy whose status is most final counts.
    qualify
        row_number() over (
            partition by order_key
            order by
                is_among(status, {{ input.statuses.unfinished + input.statuses.failed }}) asc,
                is_among(status, {{ input.statuses.cancelled + input.statuses.returned }}) desc,
                file asc, time_text asc, time_value asc, customer_id asc, status asc
        ) = 1
),

persons as (
    select
        _id as customer_id,
        min(person) as person
    from ({{ input.persons }})
    group by _id
)

select
    lines.* exclude (position) replace (
        coalesce(persons.person, orders.customer_id, lines.customer_id) as customer_id,
        coalesce(lines.time_text, orders.time_text) as time_text,
        coalesce(lines.time_value, orders.time_value) as time_value,
        coalesce(lines.channel, orders.channel) as channel,
        coalesce(lines.status, orders.second_status) as second_status,
        coalesce(orders.status, lines.second_status) as status,
        if(is_set(orders.cancelled_mark), orders.cancelled_mark, lines.cancelled_mark) as cancelled_mark,
        if(is_set(orders.refunded_mark), orders.refunded_mark, lines.refunded_mark) as refunded_mark,
        coalesce(lines.overflow, case when not {{ input.order_time_is_last }} then orders.overflow end) as overflow,
        coalesce(lines.skipped, case
            when {{ input.needs_orders }} and orders.order_id is null and not is_note(lines.article_id, '')
                then 'missing_order'
        end) as skipped
    )
from lines
left join orders on coalesce(as_number(lines.order_id), lines.order_id) = orders.order_key
left join persons on coalesce(orders.customer_id, lines.customer_id) = persons.customer_id
order by lines.position
