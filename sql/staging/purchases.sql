-- Every purchase, with codes for ids.
-- publish: table
-- split_by: purchase_chunks
-- column line: the row's position in the whole input, which breaks ties in time
-- column customer: null for a guest
-- column price: of one unit
select
    line,
    time,
    day,
    customer,
    article,
    quantity,
    price,
    order_id,
    channel
from {{ ref('coded_lines') }}
cross join {{ ref('log_span') }} as span
where reason is null
-- The last 16 weeks are stored in four blocks, so a filter on `day` skips row groups, and so does a shard's on
-- `customer`.
order by least(greatest(span.last_day - day, 0) // 28, 4)::tinyint desc, customer asc
