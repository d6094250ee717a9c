-- One row for each item of an article cell such as `2× Tee, 1× Cap`. A price that covers several items is dropped.
with orders as (
    select
        *,
        row_number() over () as position,
        coalesce(
            string_split(regexp_replace(article_id, {{ delimiter_pattern }}, '\1' || chr(31) || '\2', 'g'), chr(31)),
            [null]
        ) as items
    from ({{ lines }})
),

numbered as (
    select
        * replace (
            coalesce(file_line, {{ header_lines }} + position - min(position) over (partition by file) + 1) as file_line
        )
    from orders
),

order_items as (
    select
        *,
        trim(unnest(items)) as item,
        generate_subscripts(items, 1) as item_number
    from numbered
)

select
    * exclude (position, items, item, item_number) replace (
        regexp_replace(item, {{ quantity_pattern }}, '') as article_id,
        nullif(regexp_extract(item, {{ quantity_pattern }}, 1), '') as quantity_text,
        null::float as quantity_value,
        if(len(items) = 1, price_text, null) as price_text,
        if(len(items) = 1, price_value, null) as price_value
    )
from order_items
order by position, item_number
