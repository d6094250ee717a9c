-- Replacing the rows of a SQLite table. `table` is its quoted name.

-- name: erase_on_delete
pragma secure_delete = on

-- name: table_definition
select sql from sqlite_master where name = ? collate nocase

-- name: create_table
create table {{ table }} (/* {{ marker | sql }} */ {{ columns }})

-- name: table_columns
-- An export creates no primary key and no column with a default, so such a column is the user's.
select name, lower(type), dflt_value is not null or pk > 0 from pragma_table_info(?)

-- name: count_keys
select count(*) from (select distinct {{ key | identifier }} from {{ table }})

-- name: delete_rows
delete from {{ table }}

-- name: indexes_on_column
select distinct master.name, master.sql
from sqlite_master as master
inner join pragma_index_info(master.name) as indexed_column
where master.type = 'index' and master.tbl_name = ? collate nocase and indexed_column.name = ? and master.sql is not null

-- name: drop_index
drop index if exists {{ index | identifier }}

-- name: add_column
alter table {{ table }} add column {{ column | identifier }} {{ type | sql }}

-- name: drop_column
alter table {{ table }} drop column {{ column | identifier }}

-- name: insert_row
insert into {{ table }} ({{ columns | columns }}) values ({{ (['?'] * columns | length) | join(', ') | sql }})

-- name: key_index
select 1
from pragma_index_list(?) as table_index
inner join pragma_index_info(table_index.name) as indexed_column
where indexed_column.seqno = 0 and indexed_column.name = ? collate nocase and not table_index.partial

-- name: create_index
create index {{ index | identifier }} on {{ table }} ({{ key | identifier }})

-- name: free_pages
select freelist_count, page_size from pragma_freelist_count, pragma_page_size

-- name: fill_free_pages
create table hmrec_zero_pages as
with recursive pages (page) as (select 1 union all select page + 1 from pages where page < {{ page_count }})
select zeroblob({{ page_size }} - 100) as zeros from pages

-- name: release_free_pages
drop table hmrec_zero_pages

-- name: limit_checkpoint_wait
pragma busy_timeout = {{ milliseconds }}

-- name: checkpoint
pragma wal_checkpoint(truncate)

-- name: views
select name from sqlite_master where type = 'view'

-- name: compile_view
select * from {{ view | identifier }} limit 0

-- name: skip_schema_checks
-- Otherwise `drop column` fails for any broken view, and for a view on a column that only changes its type.
pragma writable_schema = {{ is_skipped }}

-- name: begin
begin immediate

-- name: commit
commit
