-- The guests' purchases whose order id, or else time, another store has on the same day. Each export counts as a store.
-- key: line
-- column store: the export, with the values of the log's store and till columns
select
    line,
    ({{ input.exports }}[file + 1], string_split(origin, '|')[1:{{ input.store_column_count }}])::varchar as store
from {{ ref('deduplicated_lines') }}
where customer_hash is null and reason is null and {{ input.may_overlap or input.store_column_count > 0 }}
window same_receipt as (partition by time::date, coalesce(order_id, time::varchar))
qualify min(store) over same_receipt != max(store) over same_receipt
