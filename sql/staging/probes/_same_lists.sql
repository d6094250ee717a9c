-- Whether `external_lists` holds the lists of the published file `value`, judged by its first 50,000 slots.
with sampled as (
    select *
    from external_lists
    order by customer_id, rank
    limit 50000
)

select count(published.rank) > 0.95 * count(sampled.rank) as is_same
from sampled
left join read_parquet({{ value }}, hive_partitioning = false) as published using (customer_id, rank, article_id)
