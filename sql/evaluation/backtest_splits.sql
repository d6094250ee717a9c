-- MAP by kind of customer and by kind of purchase, over all periods together.
-- key: recipe, split
-- column split: recent, lapsed or new customers; repeat or first_time purchases
-- column margin: half the width of the 95 % interval
with parts as (
    select
        recipe,
        unnest([kind, 'repeat', 'first_time']) as split,
        unnest([average_precision, repeat_precision, first_time_precision]) as average_precision
    from {{ ref('backtest_customers') }}
)

select
    recipe,
    split,
    avg(average_precision) as map,
    1.96 * stddev_samp(average_precision) / sqrt(count(*)) as margin,
    count(*) as buyers
from parts
where average_precision is not null
group by recipe, split
order by recipe, list_position(['recent', 'lapsed', 'new', 'repeat', 'first_time'], split)
