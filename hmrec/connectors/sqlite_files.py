"""SQLite files, through Python's own driver: Arrow's takes a column's type from its first rows, and fails on others."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from hmrec.connectors.catalogs import MARK, DatabaseTable
from hmrec.engine.statements import render_template
from hmrec.errors import DataError

ENDINGS = (".sqlite", ".sqlite3", ".db")
BATCH_CELLS = 500_000
LOCK_TIMEOUT_SECONDS = 30
"""How long to wait for another program's lock."""


def is_sqlite(file: Path) -> bool:
    with suppress(OSError), file.open("rb") as stream:
        return stream.read(16) == b"SQLite format 3\0"
    return False


class SqliteSnapshot:
    def __init__(self, connection: sqlite3.Connection, file: Path) -> None:
        self._connection, self._file = connection, file

    def list_tables(self, *, is_exported: bool = False) -> list[DatabaseTable]:
        with translate_errors(self._file):
            names = self._connection.execute(_render_sql("tables", marker=MARK, is_exported=is_exported)).fetchall()
        tables = []
        for (name,) in names:
            with suppress(sqlite3.OperationalError):  # a broken view, or a table that needs an extension
                tables.append(DatabaseTable(name, self._list_columns(DatabaseTable(name).select_rows())))
        return tables

    def read_batches(self, select: str) -> Iterator[Any]:
        """Yield Arrow batches. A column may hold values of any type, so a first pass finds its type."""
        import pyarrow as pa

        with translate_errors(self._file):
            names = self._list_columns(select)
            storage_classes = self._execute_casts(select, ["storage_class"] * len(names)).fetchone()
            types = {"integer": pa.int64(), "real": pa.float64(), "text": pa.string()}
            schema = pa.schema(zip(names, map(types.get, storage_classes), strict=True))
            cursor = self._execute_casts(select, storage_classes)
            yield pa.record_batch([[] for _ in names], schema=schema)
            while rows := cursor.fetchmany(BATCH_CELLS // len(names)):
                yield pa.record_batch(list(zip(*rows, strict=True)), schema=schema)

    def _execute_casts(self, select: str, casts: Sequence[str]) -> sqlite3.Cursor:
        """Run `select`, with each of its columns read by the statement of _sqlite.sql that `casts` names."""
        aliases = [f"c{index}" for index in range(len(casts))]
        expressions = [_render_sql(cast, column=alias) for cast, alias in zip(casts, aliases, strict=True)]
        return self._connection.execute(_render_sql("rows", query=select, aliases=aliases, expressions=expressions))

    def _list_columns(self, select: str) -> list[str]:
        cursor = self._connection.execute(render_template("statements/_database.sql#no_rows", query=select).text)
        return [column[0] for column in cursor.description]


def _render_sql(name: str, **variables: object) -> str:
    return render_template(f"statements/_sqlite.sql#{name}", **variables).text


@contextmanager
def open_sqlite_snapshot(file: Path, encoding: str | None = None) -> Iterator[SqliteSnapshot]:
    """Yield a snapshot. SQLite does not validate text, so an invalid byte is escaped, which keeps ids distinct."""
    with translate_errors(file), open_connection(file, "ro") as connection:
        connection.text_factory = lambda value: value.decode(encoding or "utf-8", "backslashreplace")
        connection.execute(_render_sql("begin"))
        yield SqliteSnapshot(connection, file)


def open_connection(file: Path, mode: str) -> closing[sqlite3.Connection]:
    address = f"{file.absolute().as_uri()}?mode={mode}"
    return closing(sqlite3.connect(address, timeout=LOCK_TIMEOUT_SECONDS, isolation_level=None, uri=True))


@contextmanager
def translate_errors(file: Path) -> Iterator[None]:
    try:
        yield
    except sqlite3.Error as error:
        raise DataError(f"{file}: {' '.join(str(error).split())[:300]}") from None
