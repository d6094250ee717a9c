-- The number of threads that DuckDB uses. One row.
select current_setting('threads') as thread_count
