-- The articles that a customer sent back in full and has not bought since.
-- A refunded order line is not among their purchases, so it takes none of those back.
-- key: customer, article
with returned as (
    select
        customer,
        article,
        coalesce(sum(quantity::decimal(38, 4)) filter (where not is_refunded_line), 0) as quantity,
        max((time, line)) as last_return
    from {{ ref('returns') }}
    where customer is not null
    group by customer, article
)

select
    customer,
    article
from returned
left join {{ ref('history') }} as bought using (customer, article)
group by customer, article, returned.quantity, returned.last_return
having
    count(bought.line) = 0
    or (sum(bought.quantity::decimal(38, 4)) <= returned.quantity and max((bought.time, bought.line)) < last_return)
