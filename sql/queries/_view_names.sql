-- The names of the published database's views.
select distinct view_name
from duckdb_views()
where database_name = 'hmrec'
