-- Every return before the cut-off of an article that was known by then.
-- reads: past
-- kind: view
-- publish: view
-- cache: content
-- column customer: null for a guest, and for a customer who was not known by then
-- column quantity: how many came back
-- column is_refunded_line: the order line itself was refunded, so `sales` has no purchase that it takes back
select
    returned.line,
    returned.time,
    returned.day,
    case when customers.first_seen < {{ cutoff }} then customer end as customer,
    article,
    returned.quantity,
    returned.is_refunded_line,
    ({{ cutoff }} - returned.day)::integer as age
from {{ ref('other_lines') }} as returned
inner join {{ ref('article_codes') }} as articles using (article)
left join {{ ref('customer_codes') }} as customers using (customer)
where returned.day < {{ cutoff }} and returned.event is null and articles.first_seen < {{ cutoff }}
