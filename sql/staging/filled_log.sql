-- The log's rows with an order's fields on each of its lines, for an export that writes them on the first line only.
-- kind: view
with numbered as (
    select
        *,
        row_number() over () as position,
        coalesce(time_text, time_value::varchar) is not null as has_time,
        -- A line with not even an order id belongs to the line above. A footer has no quantity or price of its own.
        coalesce(order_id, customer_id) is null and not has_time and not is_note(article_id, '') and (
            concat(quantity_text, quantity_value, price_text, price_value) != ''
            or {{ 'quantity' not in input.columns and 'price' not in input.columns }}
        ) as is_bare
    from {{ ref('raw_log') }}
),

with_first_line as (
    select
        *,
        max(position) filter (is_bare is not true) over (partition by file order by position) as first_line
    from numbered
),

keyed as (
    select
        * replace (max(order_id) over (partition by file, first_line) as order_id),
        coalesce(max(order_id) over (partition by file, first_line), 'row ' || coalesce(first_line, position))
            as order_key
    from with_first_line
),

with_times as (
    select
        * replace (
            coalesce(last_value(time_text ignore nulls) over earlier, min(time_text) over same_id) as time_text,
            coalesce(last_value(time_value ignore nulls) over earlier, min(time_value) over same_id) as time_value
        )
    from keyed
    window
        same_id as (partition by file, order_key),
        earlier as (partition by file, order_key order by position)
)

select
    * exclude (position, has_time, is_bare, first_line, order_key) replace (
        coalesce(customer_id, min(customer_id) over same_order) as customer_id,
        coalesce(channel, min(channel) over same_order) as channel,
        coalesce(status, min_by(status, position) over same_order) as status,
        coalesce(second_status, min_by(second_status, position) over same_order) as second_status,
        coalesce(cancelled_mark, min_by(cancelled_mark, position) over same_order) as cancelled_mark,
        coalesce(skipped, case
            when article_id is null and has_time and count(article_id) filter (not has_time) over same_order > 0
                then 'order_rows'
        end) as skipped
    )
from with_times
-- A till may use the same number again on another day.
window same_order as (partition by file, order_key, time_text, time_value)
order by position
