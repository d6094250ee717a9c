-- Each recipe's means over the buyers of each period.
-- key: recipe, cutoff
-- column map: mean average precision at k, over every buyer
-- column margin: half the width of the 95 % interval of map
-- column item_coverage: the share of the articles bought that were recommended to anyone
-- column hit_rate: the share of buyers with at least one hit
-- column customer_coverage: the share of buyers with a personal list
select
    recipe,
    cutoff,
    avg(customers.average_precision order by customers.customer) as map,
    1.96 * stddev_samp(customers.average_precision) / sqrt(count(*)) as margin,
    count(*) as buyers,
    avg(customers.recall) as recall,
    avg(customers.precision) as precision,
    avg(customers.ndcg) as ndcg,
    avg((customers.hits > 0)::integer) as hit_rate,
    any_value(coverage.item_coverage) as item_coverage,
    avg(customers.is_personal::integer) as customer_coverage,
    avg(customers.novelty) as novelty,
    avg(customers.revenue order by customers.customer) as revenue,
    avg(customers.products) as products,
    avg(customers.categories) as categories,
    count(*) filter (not customers.has_list) as buyers_without_list
from {{ ref('backtest_customers') }} as customers
inner join {{ ref('backtest_coverage') }} as coverage using (recipe, cutoff)
group by recipe, cutoff
order by recipe, cutoff
