-- The `rows` of a group of files with the columns of raw_log, followed by the `extras` that a shop system reads.
-- `text` has each role's column as text. A typed time or number is in `typed` instead.
select
    _file as file,
    _line as file_line,
    {{ text.time }} as time_text,
    {{ typed.time }}::timestamp as time_value,
    {{ text.customer }} as customer_id,
    {{ text.article }} as article_id,
    {{ text.order }} as order_id,
    {{ text.quantity }} as quantity_text,
    try_cast({{ typed.quantity }} as float) as quantity_value,
    {{ text.price }} as price_text,
    try_cast({{ typed.price }} as float) as price_value,
    {{ price_is_total }} as price_is_total,
    {{ text.channel }} as channel,
    {{ text.status }} as status,
    {{ text.second_status }} as second_status,
    case
        when is_set({{ text.test_mark }}) or ({{ text.valid_mark }} is not null and not is_set({{ text.valid_mark }}))
            then 'true'
        else {{ text.cancelled_mark }}
    end as cancelled_mark,
    case
        when
            is_full_refund(
                {{ text.refunded_amount }},
                coalesce({{ text.price }}, {{ typed.price }}::varchar),
                if({{ price_is_total }}, null, coalesce({{ text.quantity }}, {{ typed.quantity }}::varchar))
            ) then 'true'
        else {{ text.refunded_mark }}
    end as refunded_mark,
    {{ text.cancelled_quantity }} as cancelled_quantity,
    {{ text.refunded_quantity }} as refunded_quantity,
    coalesce({{ text.event }}, {{ default_event }}) as event,
    {{ description }} as description,
    concat({{ origin | join(", '|', ") | sql or '' }}) as origin,
    nullif(trim(_overflow), '') as overflow,
    {{ (last_required_column | identifier) if last_required_column else true }} is null as is_cut_short,
    {% for key in keys %}{{ key | identifier }} = {{ key }} and {% endfor %}{{ keys | length > 0 }} as is_header,
    if(is_fee(null::varchar, {{ line_type }}) or lower({{ line_type }}) = 'coupon', 'fees', null) as skipped,
    {% for name, expression in extras.items() %}{{ expression }} as {{ name | identifier }}, {% endfor %}

from ({{ rows }})
