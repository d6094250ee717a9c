-- Customers and articles by their number of purchases: in up to 50 equal bins, and in bins that double.
-- kind: view
-- column per: customer or article
-- column scale: linear or log
-- column low: the minimum number of purchases in the bin
-- column high: the maximum number of purchases in the bin
with bin_widths as (
    select
        *,
        ceil(max(purchases) over (partition by per) / 50)::bigint as width
    from {{ ref('purchase_counts') }}
)

select
    per,
    'linear' as scale,
    (purchases - 1) // width * width + 1 as low,
    low + width - 1 as high,
    sum(members)::bigint as members
from bin_widths
group by all
union all
select
    per,
    'log' as scale,
    1::bigint << floor(log2(purchases))::integer as low,
    2 * low - 1 as high,
    sum(members)::bigint as members
from bin_widths
group by all
