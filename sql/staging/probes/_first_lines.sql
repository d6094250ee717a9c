-- Whether the log writes an order's fields on its first line only.
with orders as (
    select
        order_id,
        count(*) as lines,
        count(time) as times,
        count(status) as statuses,
        count(distinct concat(time, customer_id is null)) > count(distinct concat(time)) as lacks_a_customer,
        count(article_id) filter (coalesce(order_id, customer_id, time) is null) as bare
    from (
        select
            *,
            coalesce(time_text, time_value::varchar) as time
        from ({{ rows }})
    )
    where is_header is not true
    group by file, order_id
)

select
    -- A few lines with nothing but an article are faults. Many are the layout.
    sum(bare) > greatest(1, sum(lines) / 20)
    or bool_or(order_id is not null and (times between 1 and lines - 1 or lacks_a_customer))
    -- A status that most orders lack marks single lines.
    or (
        bool_or(order_id is not null and statuses between 1 and lines - 1)
        and avg((statuses = 1)::integer) > 0.9
    ) as has_first_line_fields
from orders
