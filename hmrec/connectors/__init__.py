"""PostgreSQL, SQLite and S3: listing, reading and writing, with driver errors translated."""
