-- A node's rows as parquet files in the cache.

-- name: write
-- `columns` is the select list that restores the column types.
copy (
{{ rows | sql }}
) to {{ path }} (
    format parquet, parquet_version v2, compression lz4_raw, use_tmp_file false, write_bloom_filter false,
    dictionary_size_limit {{ dictionary_size }}, string_dictionary_page_size_limit {{ dictionary_bytes }},
    kv_metadata {'columns': {{ columns }}}
)

-- name: array_casts
-- Parquet loses the size of a fixed array. `arrays` has the type of each such column.
*{% if arrays %} replace (
{% for name, type in arrays.items() %}    {{ name | identifier }}::{{ type | sql }} as {{ name | identifier }},
{% endfor %}){% endif %}

-- name: stored_columns
select decode(value) from parquet_kv_metadata({{ path }})

-- name: read
select {{ columns | default('*') | sql }} from read_parquet({{ paths }}, hive_partitioning = false)

-- name: read_numbered
-- Unlike a window, `file_row_number` leaves the scan parallel.
select *, file_row_number + 1 as line from read_parquet({{ paths }}, hive_partitioning = false)

-- name: read_numbered_partitions
-- `file` and `line` count through all partitions.
select
    * replace (file + {{ first_files }}[file_index::bigint + 1] as file),
    file_row_number + {{ first_lines }}[file_index::bigint + 1] as line
from read_parquet({{ paths }}, hive_partitioning = false)

-- name: row_counts
select file_name, num_rows from parquet_file_metadata({{ paths }})
