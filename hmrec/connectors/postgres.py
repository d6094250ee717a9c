"""PostgreSQL, through Apache Arrow's ADBC driver."""

import importlib
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import compress
from typing import Any

from hmrec.connectors.catalogs import MARK, DatabaseTable
from hmrec.engine.statements import render_template
from hmrec.errors import DataError, UsageError
from hmrec.urls import remove_secrets

WELL_FORMED = re.compile(r"\w+://([^@/\s]*@)?[^@?\s]*(\?(\w+=[^&=@\s]*&?)*)?")
BAD_ESCAPE = re.compile(r"%(?![0-9A-Fa-f]{2})|%00")
"""libpq would quote a part of the password in its error, or take it for a host."""
TIMEOUT_OPTIONS = "connect_timeout=10&keepalives_idle=30&keepalives_interval=10&keepalives_count=3"
"""libpq by itself waits hours for a server that has gone silent. The address's own options come later, and win."""

SCAN_OPTIONS = ("synchronize_seqscans", "max_parallel_workers_per_gather")
"""These are turned off, because they would shuffle the rows of a table that has no key."""
CASTS = {
    **dict.fromkeys(["int2", "int4", "int8", "float4", "float8", "bool"], "unchanged"),
    **dict.fromkeys(["_int2", "_int4", "_int8", "_float4", "_float8", "_text"], "unchanged"),
    **dict.fromkeys(["date", "timestamp", "timestamptz"], "finite_time"),
    **dict.fromkeys(["numeric", "money"], "float"),
    "_numeric": "float_array",
    "_varchar": "text_array",
}
"""The statement of _postgres.sql that reads each type. Every other type is read as text."""
EXACT_DIGITS = 15
"""A float holds any integer of this many digits."""
ROW_SECURITY_ADVICE = (
    ". Use a role with BYPASSRLS or, to read only the rows that the policy shows, add "
    "?options=-c%20row_security%3Don to the address."
)


class PostgresSnapshot:
    def __init__(self, cursor: Any, address: str) -> None:
        self._cursor, self._address = cursor, address

    def list_tables(self) -> list[DatabaseTable]:
        with translate_errors(self._address):
            rows = self._cursor.execute(_render_sql("tables", marker=MARK)).fetchall()
        return [DatabaseTable(*row) for row in rows if row[1]]

    def read_batches(self, select: str) -> Iterator[Any]:
        import pyarrow as pa

        with translate_errors(self._address):
            self._cursor.execute(render_template("statements/_database.sql#no_rows", query=select).text)
            fields = self._cursor.fetch_arrow_table().schema
            aliases = {f"c{index}": field for index, field in enumerate(fields)}  # a query may give one name twice

            def execute_casts(casts: dict[str, str]) -> Any:
                expressions = [_render_sql(cast, column=alias, digits=EXACT_DIGITS) for alias, cast in casts.items()]
                return self._cursor.execute(_render_sql("rows", query=select, aliases=aliases, expressions=expressions))

            casts = {alias: _choose_cast(field) for alias, field in aliases.items()}
            if unbounded := [alias for alias, field in aliases.items() if _is_unbounded_numeric(field)]:
                (are_long,) = execute_casts(dict.fromkeys(unbounded, "has_long_integers")).fetchall()
                casts |= dict.fromkeys(compress(unbounded, are_long), "integer_text")
            execute_casts(casts)
            reader = self._cursor.fetch_record_batch()
            yield pa.RecordBatch.from_pylist([], reader.schema).rename_columns(fields.names)
            for batch in reader:
                yield batch.rename_columns(fields.names)


def _render_sql(name: str, **variables: object) -> str:
    return render_template(f"statements/_postgres.sql#{name}", **variables).text


def _get_type(field: Any) -> tuple[str, int]:
    """Return the PostgreSQL type and type modifier of an Arrow field."""
    return field.metadata[b"POSTGRESQL:type"].decode(), int(field.metadata.get(b"POSTGRESQL:typmod", -1))


def _is_unbounded_numeric(field: Any) -> bool:
    """Return True if only its values can tell whether a numeric column holds ids that a float would round."""
    kind, modifier = _get_type(field)
    precision, scale = divmod(modifier - 4, 2**16)
    return kind == "numeric" and (modifier < 0 or (scale > 0 and precision - scale > EXACT_DIGITS))


def _choose_cast(field: Any) -> str:
    kind, modifier = _get_type(field)
    is_whole_number = kind == "numeric" and modifier % 2**16 == 4  # numeric(20, 0) may be an id too long for a float
    return "text" if is_whole_number else CASTS.get(kind, "text")


@contextmanager
def open_postgres_snapshot(address: str) -> Iterator[PostgresSnapshot]:
    with open_cursor(address) as cursor:
        with translate_errors(address):
            cursor.execute(_render_sql("begin"))
            # A policy hides rows silently. With row_security off, it raises an error.
            for option in SCAN_OPTIONS if "row_security" in address else (*SCAN_OPTIONS, "row_security"):
                cursor.execute(_render_sql("disable_option", option=option))
        yield PostgresSnapshot(cursor, address)


@contextmanager
def open_cursor(address: str) -> Iterator[Any]:
    """Yield a cursor. Uncommitted work is rolled back when the connection closes."""
    try:
        driver = importlib.import_module("adbc_driver_postgresql.dbapi")
    except ImportError:
        raise UsageError('PostgreSQL needs the postgres extra: pip install ".[postgres]"') from None
    if not WELL_FORMED.fullmatch(address) or BAD_ESCAPE.search(address):
        raise UsageError(
            "A PostgreSQL address is postgresql://USER:PASSWORD@HOST:PORT/DATABASE?OPTION=VALUE. Within a part, write "
            "@ as %40, / as %2F, % as %25, = as %3D and a space as %20. Or give the password in PGPASSWORD."
        )
    login, separator, server = address.rpartition("@")
    server, _, options = server.partition("?")
    all_options = "&".join(filter(None, [TIMEOUT_OPTIONS, options.rstrip("&"), "client_encoding=UTF8"]))
    with translate_errors(address):
        connection = driver.connect(f"{login}{separator}{server}?{all_options}", autocommit=True)
    try:
        yield connection.cursor()
    finally:
        with suppress(driver.Error):  # it may be lost already
            connection.close()


@contextmanager
def translate_errors(address: str) -> Iterator[None]:
    """Raise DataError with the message of the server or libpq, which Arrow may pass on as OSError."""
    import pyarrow as pa
    from adbc_driver_manager import Error

    try:
        yield
    except (Error, OSError, pa.ArrowException) as error:
        message = re.sub(r"^.*?(ERROR: |FATAL: |Failed to connect:) *", "", str(error).strip().partition("\n")[0])
        advice = ROW_SECURITY_ADVICE if "affected by row-level security" in message else ""
        raise DataError(f"{remove_secrets(address)}: {message}{advice}") from None
