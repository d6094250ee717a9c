"""Reads files with typed columns: parquet, and the tables of a DuckDB file."""

import zoneinfo
from collections.abc import Iterable
from dataclasses import replace
from functools import reduce
from pathlib import Path

import duckdb

from hmrec.engine.files import write_atomically
from hmrec.engine.statements import render_template
from hmrec.errors import DataError
from hmrec.inputs.readers.file_groups import FileGroup, render_select_list
from hmrec.inputs.readers.headers import is_known_column
from hmrec.inputs.readers.table import HEAD_ROWS, SAMPLE_ROWS, InputFile, Layout, Table, make_column_names

SAMPLE_RUNS = 10


def open_parquet(file: InputFile, sheet: str | None = None) -> list[Table]:
    """Return the table of `file`, or of the copy of its table `sheet`."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    path = file.get_copy_path(sheet) if sheet else file.path
    try:
        schema = pq.read_schema(path)
        # Directories such as day=2024-03-01 hold columns, unless the file has them too.
        keys = {directory.partition("=")[0] for directory in path.parent.parts if "=" in directory}
        is_hive = any(map(is_known_column, keys - set(schema.names)))
        stored = _run_scan(file.connection, "stored_parquet", path=path, is_hive=is_hive)
        zone = next((field.type.tz for field in schema if pa.types.is_timestamp(field.type) and field.type.tz), "UTC")
        columns = make_column_names(stored.columns, path)
        layout = Layout(columns, tuple(map(str, stored.types)), is_hive=is_hive, zone=_convert_zone(zone))
        head = _run_scan(file.connection, "head", rows=FileGroup(layout, (path,)).select_rows(), row_count=HEAD_ROWS)
        return [Table(file.path, path, layout, file.make_head(head.fetchall(), columns), sheet)]
    except (pa.ArrowException, OSError, duckdb.InvalidInputException, duckdb.IOException) as error:
        reason = str(error).splitlines()[0]
        raise DataError(f"{path} is not a whole parquet file ({reason}). Export it again.") from None


def add_sample(table: Table, file: InputFile) -> Table:
    """Return `table`, with a sample if it is parquet and has many rows."""
    if table.layout.delimiter:
        return table
    rows = _run_scan(file.connection, "stored_parquet", path=table.path, is_hive=table.layout.is_hive)
    row_count, run_length = len(rows), SAMPLE_ROWS // SAMPLE_RUNS
    if row_count < 50 * SAMPLE_ROWS:
        return table
    starts = [(row_count - run_length) * step // (SAMPLE_RUNS - 1) for step in range(SAMPLE_RUNS)]
    runs = reduce(duckdb.DuckDBPyRelation.union, (rows.limit(run_length, start) for start in starts))
    path = _copy_rows(runs, file, f"{table.sheet}/sample")
    return replace(table, sample=replace(table, path=path, layout=replace(table.layout, is_hive=False)))


def is_duckdb(path: Path) -> bool:
    with path.open("rb") as stream:
        return stream.read(12)[8:] == b"DUCK"


def open_duckdb(file: InputFile) -> list[Table]:
    """Return the tables and views that have a known column. Each is copied, so that `file` is not held open."""
    tables = []
    try:
        with duckdb.connect(config={"autoinstall_known_extensions": False}) as database:
            for schema, name, columns in _run_scan(database, "database_tables", path=str(file.path)).fetchall():
                if any(is_known_column(column, file.configured_names) for column in columns):
                    sheet = name if schema == "main" else f"{schema}.{name}"
                    _copy_rows(_run_scan(database, "database_table", schema=schema, name=name), file, sheet)
                    tables += open_parquet(file, sheet)
    except (duckdb.IOException, duckdb.ProgrammingError) as error:
        raise DataError(
            f"{file.path} cannot be read as a DuckDB file: {str(error).splitlines()[0]} "
            "If a program has it open for writing, close it there."
        ) from None
    return tables


def prepare_for_parquet(rows: duckdb.DuckDBPyRelation, secrets: Iterable[str] = ()) -> duckdb.DuckDBPyRelation:
    """Return `rows` with the columns `secrets` blank, and with 128-bit integers, which parquet rounds, as text."""
    casts = {name: "as_text" for name, kind in zip(rows.columns, rows.types, strict=True) if "HUGEINT" in str(kind)}
    return rows.select(render_select_list(casts | dict.fromkeys(secrets, "absent")).text)


def _copy_rows(rows: duckdb.DuckDBPyRelation, file: InputFile, sheet: str) -> Path:
    with write_atomically(file.get_copy_path(sheet)) as temp_path:
        prepare_for_parquet(rows, file.find_secrets(rows.columns)).write_parquet(str(temp_path))
    return file.get_copy_path(sheet)


def _run_scan(connection: duckdb.DuckDBPyConnection, statement: str, **variables: object) -> duckdb.DuckDBPyRelation:
    return connection.sql(render_template(f"statements/_scans.sql#{statement}", **variables).text)


def _convert_zone(name: str) -> str:
    """Return the ICU name of an Arrow zone. After UTC, but not after GMT, ICU drops an offset's minutes."""
    if name.startswith(("+", "-")):
        return f"GMT{name}"
    return name if name == "UTC" or name in zoneinfo.available_timezones() else "UTC"
