-- Google Analytics 4 events, one row for each item. A user's transaction may be sent twice.
with events as (
    select
        * replace (coalesce(nullif(customer_id, '(not set)'), visitor) as customer_id),
        row_number() over () as position,
        nullif(coalesce(try(ecommerce::json ->> 'transaction_id'), transaction_id), '(not set)') as purchase_id,
        try(from_json(
            items,
            '[{"item_id": "text", "item_name": "text", "item_category": "text", "quantity": "text", "price": "text"}]'
        )) as given_items
    from ({{ lines }})
),

marked as (
    select
        * replace (
            coalesce(file_line, {{ header_lines }} + position - min(position) over (partition by file) + 1)
                as file_line,
            case
                when event = 'purchase' and purchase_id is not null and rank() over same_purchase > 1
                    then 'repeated_transactions'
            end as skipped
        ),
        coalesce(nullif(given_items, []), [null]) as item_list
    from events
    window same_purchase as (
        partition by event, customer_id, purchase_id, article_id, description.name order by time_text, position
    )
),

items as (
    select
        *,
        unnest(item_list) as item,
        generate_subscripts(item_list, 1) as item_number
    from marked
),

named as (
    select
        *,
        nullif(coalesce(item.item_name, description.name), '(not set)') as item_name,
        nullif(coalesce(item.item_category, description::json ->> 'category'), '(not set)') as item_category
    from items
)

select
    * exclude (
        visitor, items, ecommerce, transaction_id, position, purchase_id, given_items, item_list, item, item_number,
        item_name, item_category
    ) replace (
        coalesce(nullif(nullif(coalesce(item.item_id, article_id), '(not set)'), ''), item_name) as article_id,
        coalesce(item.quantity, quantity_text) as quantity_text,
        coalesce(item.price, price_text) as price_text,
        struct_update(description, name := item_name, category := item_category) as description
    )
from named
order by position, item_number
