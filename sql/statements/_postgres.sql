-- Replacing the rows of a PostgreSQL table. `table` is its quoted name with its schema.

-- name: current_schema
select coalesce(current_schema()::text, 'public')

-- name: table_comment
select obj_description(oid, 'pg_class') from pg_class where oid = to_regclass($1)

-- name: create_table
create table {{ table }} ()

-- name: comment_table
comment on table {{ table }} is {{ marker }}

-- name: lock_table
-- A second export waits, and readers do not.
lock table {{ table }} in exclusive mode

-- name: table_columns
-- An export creates no column with a default, so such a column is the user's.
select attname::text, format_type(atttypid, atttypmod), atthasdef or attidentity <> ''
from pg_attribute
where attrelid = to_regclass($1) and attnum > 0 and not attisdropped
order by attnum

-- name: count_keys
select count(*) from (select distinct {{ key | identifier }} from {{ table }}) as keys

-- name: lacks_replica_identity
select 1
from pg_class as class
inner join pg_namespace as namespace on class.relnamespace = namespace.oid
inner join pg_publication_tables on schemaname = namespace.nspname and tablename = class.relname
where class.oid = to_regclass($1) and relreplident <> 'f' and pg_get_replica_identity_index(class.oid) is null

-- name: set_replica_identity
alter table {{ table }} replica identity full

-- name: delete_rows
-- `truncate` would block readers, and show no rows to a transaction that is already open.
delete from {{ table }}

-- name: add_column
alter table {{ table }} add column {{ column | identifier }} {{ type | sql }}

-- name: change_column
alter table {{ table }} alter column {{ column | identifier }} type {{ type | sql }} using null

-- name: drop_column
alter table {{ table }} drop column {{ column | identifier }}

-- name: key_index
select 1
from pg_index
inner join pg_attribute on attrelid = indrelid and attnum = indkey[0]
where indrelid = to_regclass($1) and attname::text = $2 and indpred is null

-- name: create_index
create index on {{ table }} ({{ key | identifier }})

-- name: analyze
analyze {{ table }}

-- name: begin
begin

-- name: commit
commit
