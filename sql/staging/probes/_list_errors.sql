-- The first error in a file of recommendations.
select min(error) as error
from read_parquet({{ path }}, hive_partitioning = false)
having count(error) > 0
