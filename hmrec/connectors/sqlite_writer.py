"""Writes an export to a SQLite table, and erases the bytes of the rows that it replaces."""

import logging
import sqlite3
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hmrec.connectors.catalogs import MARK, create_ownership_error
from hmrec.connectors.sqlite_files import open_connection, translate_errors
from hmrec.connectors.table_changes import ColumnChanges, check_shrinkage, compare_columns, get_key_column
from hmrec.engine.quoting import Sql, quote_identifier
from hmrec.engine.statements import render_statement
from hmrec.errors import DataError

SQLITE_TYPES = {"int64": "integer", "bool": "integer", "float": "real", "double": "real"}
"""By Arrow type. Every other type is stored as text."""
CHECKPOINT_TIMEOUT_MILLISECONDS = 3000
PLACEHOLDER_COLUMN = "hmrec_placeholder"


@dataclass(frozen=True)
class _Table:
    connection: sqlite3.Connection
    name: str

    def execute(self, statement: str, *parameters: str, **variables: object) -> list[Any]:
        sql = render_statement(f"sqlite.{statement}", table=quote_identifier(self.name), **variables)
        return self.connection.execute(sql, parameters).fetchall()


def replace_sqlite_table(file: Path, name: str, rows: Any, max_shrink: float) -> None:
    """Replace the rows of the table `name` with those of the Arrow reader `rows`, in one transaction.

    Only the columns that differ are altered, so indexes, triggers and views stay.
    """
    types = {field.name: SQLITE_TYPES.get(str(field.type), "text") for field in rows.schema}
    with translate_errors(file), open_connection(file, "rwc") as connection:
        table = _Table(connection, name)
        table.execute("erase_on_delete")
        table.execute("begin")
        definitions = table.execute("table_definition", name)
        if not definitions:
            columns = ", ".join(f"{quote_identifier(column)} {sql_type}" for column, sql_type in types.items())
            table.execute("create_table", marker=MARK, columns=Sql(columns))
        elif any(MARK not in (sql or "") for (sql,) in definitions):
            raise create_ownership_error(str(file), name)

        present = table.execute("table_columns", name)
        ((old_count,),) = table.execute("count_keys", key=get_key_column([row[0] for row in present]))
        table.execute("delete_rows")
        _alter_columns(table, present, types)
        _insert_rows(table, rows)
        ((new_count,),) = table.execute("count_keys", key=get_key_column(list(types)))
        check_shrinkage(name, old_count, new_count, max_shrink)
        if not table.execute("key_index", name, rows.schema.names[0]):
            table.execute("drop_index", index=f"{name}_hmrec_index")
            table.execute("create_index", index=f"{name}_hmrec_index", key=rows.schema.names[0])
        _erase_free_pages(table)
        table.execute("commit")
        _truncate_write_ahead_log(table, file)


def _alter_columns(table: _Table, present: list[Any], types: Mapping[str, str]) -> None:
    changes = compare_columns(present, types)
    if changes.dropped or changes.changed:
        _replace_columns(table, changes)
        return
    for column, sql_type in changes.added.items():
        table.execute("add_column", column=column, type=sql_type)


def _replace_columns(table: _Table, changes: ColumnChanges) -> None:
    """SQLite cannot change a column's type, nor drop an indexed column or a table's only one."""
    valid_views = [view for (view,) in table.execute("views") if _is_valid_view(table, view)]
    indexes_to_restore: dict[str, str] = {}
    table.execute("skip_schema_checks", is_skipped=True)
    table.execute("add_column", column=PLACEHOLDER_COLUMN, type="text")
    for column in (*changes.dropped, *changes.changed):  # in this order, an index on a dropped one is not restored
        for index, definition in table.execute("indexes_on_column", table.name, column):
            table.execute("drop_index", index=index)
            if column in changes.changed:
                indexes_to_restore[index] = definition
        table.execute("drop_column", column=column)
    for column, sql_type in {**changes.changed, **changes.added}.items():
        table.execute("add_column", column=column, type=sql_type)
    table.execute("drop_column", column=PLACEHOLDER_COLUMN)
    table.execute("skip_schema_checks", is_skipped=False)
    for definition in indexes_to_restore.values():
        table.connection.execute(definition)
    for view in valid_views:
        if not _is_valid_view(table, view):
            raise DataError(f"The view {view} reads a column of {table.name} that this export lacks.")


def _is_valid_view(table: _Table, view: str) -> bool:
    try:
        table.execute("compile_view", view=view)
    except sqlite3.OperationalError:
        return False
    return True


def _insert_rows(table: _Table, rows: Any) -> None:
    import pyarrow as pa

    schema = pa.schema(field if str(field.type) in SQLITE_TYPES else (field.name, pa.string()) for field in rows.schema)
    statement = render_statement("sqlite.insert_row", table=quote_identifier(table.name), columns=schema.names)
    for batch in rows:
        columns = [column.to_pylist() for column in batch.cast(schema).columns]
        table.connection.executemany(statement, zip(*columns, strict=True))


def _erase_free_pages(table: _Table) -> None:
    """Overwrite the pages that were freed without secure_delete. `vacuum` would rewrite the user's tables too."""
    ((page_count, page_size),) = table.execute("free_pages")
    if page_count:
        table.execute("fill_free_pages", page_count=page_count, page_size=page_size)
        table.execute("release_free_pages")


def _truncate_write_ahead_log(table: _Table, file: Path) -> None:
    """Run a checkpoint, because in WAL mode the old rows stay in the database and its log until one."""
    table.execute("limit_checkpoint_wait", milliseconds=CHECKPOINT_TIMEOUT_MILLISECONDS)
    ((is_blocked, _, _),) = table.execute("checkpoint")
    if is_blocked:
        logging.getLogger("hmrec").warning(
            "%s keeps the replaced rows for a reader's open transaction. To erase them, export again after it ends.",
            file,
        )
