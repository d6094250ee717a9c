"""Writes an export to a PostgreSQL table."""

from typing import Any

from hmrec.connectors.catalogs import MARK, create_ownership_error
from hmrec.connectors.postgres import open_cursor, translate_errors
from hmrec.connectors.table_changes import check_shrinkage, compare_columns, get_key_column
from hmrec.engine.quoting import Sql, quote_identifier
from hmrec.engine.statements import render_statement
from hmrec.errors import UsageError
from hmrec.urls import remove_secrets

MAX_NAME_BYTES = 63
POSTGRES_TYPES = {
    "int64": "bigint",
    "float": "real",
    "double": "double precision",
    "bool": "boolean",
    "date32[day]": "date",
    "string": "text",
}
"""By Arrow type, spelled as PostgreSQL's catalog spells them."""


def replace_postgres_table(url: str, table: str, rows: Any, max_shrink: float) -> None:
    """Replace the rows of `table` with those of the Arrow reader `rows`, in one transaction.

    Only the columns that differ are altered, so grants, keys, indexes, triggers and views stay.
    """
    schema, _, name = table.rpartition(".")
    for part in (schema, name, *rows.schema.names):
        if len(part.encode()) > MAX_NAME_BYTES:
            raise UsageError(f"PostgreSQL would cut the name {part!r} to {MAX_NAME_BYTES} bytes. Choose a shorter one.")
    with open_cursor(url) as cursor, translate_errors(url):
        cursor.execute(str(render_statement("postgres.begin")))
        schema = schema or cursor.execute(str(render_statement("postgres.current_schema"))).fetchall()[0][0]
        quoted_name = f"{quote_identifier(schema)}.{quote_identifier(name)}"

        def execute(statement: str, *parameters: str, **variables: object) -> Any:
            sql = render_statement(f"postgres.{statement}", table=Sql(quoted_name), **variables)
            return cursor.execute(str(sql), parameters or None)

        comments = execute("table_comment", quoted_name).fetchall()
        if not comments:
            execute("create_table")
            execute("comment_table", marker=MARK)
        elif comments != [(MARK,)]:
            raise create_ownership_error(remove_secrets(url), table)
        execute("lock_table")

        present = execute("table_columns", quoted_name).fetchall()
        old_count = 0
        if present:
            ((old_count,),) = execute("count_keys", key=get_key_column([row[0] for row in present])).fetchall()
        if execute("lacks_replica_identity", quoted_name).fetchall():
            execute("set_replica_identity")
        execute("delete_rows")

        changes = compare_columns(present, {field.name: POSTGRES_TYPES[str(field.type)] for field in rows.schema})
        for column in changes.dropped:
            execute("drop_column", column=column)
        for column, sql_type in changes.changed.items():
            execute("change_column", column=column, type=sql_type)
        for column, sql_type in changes.added.items():
            execute("add_column", column=column, type=sql_type)

        cursor.adbc_ingest(name, rows, mode="append", db_schema_name=schema)
        ((new_count,),) = execute("count_keys", key=get_key_column(rows.schema.names)).fetchall()
        check_shrinkage(table, old_count, new_count, max_shrink)
        if not execute("key_index", quoted_name, rows.schema.names[0]).fetchall():
            execute("create_index", key=rows.schema.names[0])
        execute("analyze")
        execute("commit")
