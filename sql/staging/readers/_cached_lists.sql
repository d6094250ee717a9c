-- The rows of the cached copies of any number of files of recommendations.
{% if paths %}
select * exclude (error)
from read_parquet({{ paths }}, hive_partitioning = false)
{% else %}
select
    '' as customer_id,
    0 as rank,
    '' as article_id,
    false as is_holdout
where false
{% endif %}
