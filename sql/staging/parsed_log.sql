-- The log's rows with their times and numbers parsed, and with what their status says.
-- kind: view
-- column withdrawn: 'cancelled', 'unfinished' or 'returns', if the row's status or quantities say so
with parsed as (
    select
        * replace (
            case
                when is_among(article_id, {{ input.blank_articles }}) then description.name
                when article_id is not null then article_id
                -- Goods without an id are known by their name. A note has no quantity or price.
                when
                    concat(quantity_text, quantity_value, price_text, price_value) != ''
                    or {{ 'quantity' not in input.columns and 'price' not in input.columns }} then description.name
            end as article_id
        ),
        coalesce(time_value, parse_time(time_text, {{ input.date_formats }}, {{ timezone }}::varchar)) as time,
        coalesce(quantity_value, try_cast(parse_number(quantity_text, {{ input.decimal_marks.quantity }}) as float))
            as quantity,
        coalesce(price_value, try_cast(parse_number(price_text, {{ input.decimal_marks.price }}) as float)) as price,
        coalesce(abs(try_cast(replace(cancelled_quantity, ',', '.') as float)), 0) as cancelled_units,
        coalesce(abs(try_cast(replace(refunded_quantity, ',', '.') as float)), 0) as refunded_units,
        case when not is_among(customer_id, {{ input.guest_words }}) then customer_id end as buyer
    from {{ ref('joined_log' if input.is_joined else 'filled_log' if input.fills_down else 'raw_log') }}
)

select
    -- A negative amount is a refund, whatever the sign of the quantity.
    * replace (
        if(price < 0, -abs(coalesce(quantity, 1)), quantity) as quantity,
        if(price_is_total, price, abs(price)) as price
    ),
    case
        when
            is_among(status, {{ input.statuses.cancelled }}) or is_among(second_status, {{ input.statuses.cancelled }})
            or is_set(cancelled_mark) or (cancelled_units > 0 and cancelled_units >= coalesce(quantity, 1))
            then 'cancelled'
        when
            is_among(status, {{ input.statuses.unfinished }})
            or is_among(second_status, {{ input.statuses.unfinished }}) then 'unfinished'
        when
            is_among(status, {{ input.statuses.returned }}) or is_among(second_status, {{ input.statuses.returned }})
            or is_set(refunded_mark)
            or (refunded_units > 0 and refunded_units + cancelled_units >= coalesce(quantity, 1)) then 'returns'
    end as withdrawn
from parsed
