-- Reading files. A scan of a `group` has their columns, the file's index `_file`, the line number `_line` where a row's
-- position does not give it, and the fields `_overflow` past the last column.

-- name: csv
-- The dialect is fixed and every column is text, because the sniffer changes values silently. No field can equal
-- `nullstr`, so null means that a row lacks the field. The buffer suits small memory limits.
select *, {{ group.first_file }} + file_index::integer as _file, null::bigint as _line
from read_csv(
    {{ group.paths }},
    columns = {{ dict.fromkeys(layout.columns + ('_overflow',), 'varchar') }},
    delim = {{ layout.delimiter }}, skip = {{ layout.skip }}, compression = {{ 'gzip' if layout.gzip else 'none' }},
    strict_mode = {{ not layout.is_validated }}, auto_detect = false, header = false, quote = '"', escape = '"',
    comment = '', hive_partitioning = false, nullstr = chr(10), null_padding = true, buffer_size = 8388608
)

-- name: parquet
select
    {{ all_columns }},
    {{ group.first_file }} + file_index::integer as _file, null::bigint as _line, null::varchar as _overflow
from read_parquet(
    {{ group.paths }}, can_have_nan = true, hive_partitioning = {{ layout.is_hive }}, hive_types_autocast = false
) as file ({{ layout.columns | columns }})

-- name: converted
-- A parquet copy of text, which stores `_line` and `_overflow`.
select *, {{ group.first_file }} + file_index::integer as _file
from read_parquet({{ group.paths }}, hive_partitioning = false)

-- name: no_files
select 0 as _file, null::bigint as _line, null::varchar as _overflow where false

-- name: stored_parquet
-- The file `path` with its own column names and types.
from read_parquet({{ path }}, hive_partitioning = {{ is_hive }}, hive_types_autocast = false)

-- name: head
select coalesce(columns(*)::varchar, '')[:200]
from (select * exclude (_file, _line, _overflow) from ({{ rows }}) limit {{ row_count }})

-- name: database_tables
-- The tables and views of the DuckDB file `path`, which stays attached.
attach {{ path }} as shop (read_only, type duckdb);
use shop;
select schema, name, column_names from (show all tables)

-- name: database_table
from shop.{{ schema | identifier }}.{{ name | identifier }}
