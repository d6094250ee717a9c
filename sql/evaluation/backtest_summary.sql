-- Each recipe's means over the periods.
-- key: recipe
-- column pooled_map: the mean over all buyers of all periods, in which a busy period counts for more
select
    recipe,
    avg(map order by cutoff) as map,
    sum(map * buyers order by cutoff) / sum(buyers) as pooled_map,
    avg(columns(['recall', 'precision', 'ndcg', 'hit_rate', 'item_coverage', 'customer_coverage', 'novelty'])),
    avg(columns(['revenue', 'products', 'categories'])),
    sum(buyers)::bigint as buyers,
    sum(buyers_without_list)::bigint as buyers_without_list
from {{ ref('backtest_weeks') }}
group by recipe
