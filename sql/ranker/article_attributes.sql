-- Each sold article with its totals before the cut-off.
-- key: article
-- column full_price: its highest price so far
with totals as (
    select
        article,
        count(*) as purchases,
        max(if(price > 0, price, null)) as full_price
    from {{ ref('sales') }}
    group by article
)

select *
from {{ ref('articles') }}
inner join totals using (article)
