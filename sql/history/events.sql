-- Every view, cart or other event before the cut-off that is no purchase or return.
-- reads: past
-- kind: view
-- publish: view
-- cache: content
-- column event: the event's name in the log
-- column kind: 'view', 'cart', 'wish' or 'other'
select
    line,
    time,
    day,
    customer,
    article,
    event,
    kind,
    ({{ cutoff }} - day)::integer as age
from {{ ref('other_lines') }}
where day < {{ cutoff }} and event is not null
