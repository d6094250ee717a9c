-- Every return, and every other event such as a view or a cart, with codes for ids.
-- publish: table
-- column customer: null for a guest
-- column event: the event's name in the log; null for a return
-- column kind: 'view', 'cart', 'wish' or 'other'; null for a return
-- column is_refunded_line: the return is an order line that was refunded, so no purchase stands against it
select
    line,
    time,
    day,
    customer,
    article,
    abs(quantity) as quantity,
    case when reason = 'other_events' then value end as event,
    case
        when reason = 'returns' then null
        when is_among(value, {{ input.events.view }}) then 'view'
        when is_among(value, {{ input.events.cart }}) then 'cart'
        when is_among(value, {{ input.events.wish }}) then 'wish'
        else 'other'
    end as kind,
    reason = 'returns' and value is not null as is_refunded_line
from {{ ref('coded_lines') }}
where (reason = 'other_events' or (reason = 'returns' and quantity != 0)) and article is not null and time is not null
