-- The names of the published database's macros.
select distinct function_name
from duckdb_functions()
where database_name = 'hmrec'
