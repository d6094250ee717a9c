"""Writes relations as CSV, JSON Lines, parquet or a workbook."""

import csv
import gzip
import io
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from decimal import Decimal
from itertools import chain
from pathlib import Path
from typing import Any

import duckdb

from hmrec.engine.quoting import Sql, quote_identifier
from hmrec.engine.statements import render_statement
from hmrec.errors import DataError
from hmrec.store.build_reader import Relation
from hmrec.store.temp_files import open_temp_directory, open_temp_file

MAX_SHEET_ROWS, MAX_SHEET_COLUMNS = 1_048_575, 16_384
MAX_CELL_LENGTH, MAX_CELL_DIGITS = 32_767, 15
COPY_BUFFER_BYTES = 1 << 20


def write_file(parts: Iterable[Relation], path: Path, file_type: str, *, compress: bool, is_kaggle: bool) -> None:
    """Write the rows of `parts`, which have the same columns, to `path`. Only text can be compressed."""
    if file_type in ("csv", "json"):
        with path.open("wb") as file, gzip.GzipFile("", "wb", 6, file, 0) if compress else file as stream:
            for chunk in _format_text(parts, file_type, is_kaggle=is_kaggle):
                stream.write(chunk)
        return
    with gather_rows(parts) as rows:
        if file_type == "xlsx":
            _write_workbook(rows, path)
        else:
            _execute(rows, "copy", path=str(path), options=Sql("format parquet"))


@contextmanager
def gather_rows(parts: Iterable[Relation], table: str = "gathered_rows") -> Iterator[Relation]:
    """Yield `parts` as one relation, which is stored in the temporary `table` until the block ends."""
    iterator = iter(parts)
    first = next(iterator)
    _execute(first, "create_gathered", table=table)
    try:
        for part in iterator:
            _execute(part, "insert_gathered", table=table)
        yield _execute(first, "select_gathered", table=table)
    finally:
        with suppress(duckdb.Error):  # the connection is invalid after a fatal error
            _execute(first, "drop_gathered", table=table)


@contextmanager
def use_time_zone(rows: Relation, zone: str) -> Iterator[None]:
    """Make the connection of `rows` write instants in `zone` until the block ends."""
    ((previous_zone,),) = _execute(rows, "get_time_zone").fetchall()
    _execute(rows, "set_time_zone", zone=zone)
    try:
        yield
    finally:
        _execute(rows, "set_time_zone", zone=previous_zone)


def _execute(rows: Relation, statement: str, **variables: object) -> Any:
    """Run `statement` on the connection of `rows`, and return its relation if it is a select."""
    return rows.query("exported_rows", render_statement(f"files.{statement}", **variables))


def _format_text(parts: Iterable[Relation], file_type: str, *, is_kaggle: bool) -> Iterator[bytes]:
    """Yield the bytes of `parts`. DuckDB cannot append to a file, so each part passes through a temporary one."""
    options = Sql("format csv, header false" if file_type == "csv" else "format json")
    projection = ""
    for index, rows in enumerate(parts):
        if file_type == "csv" and index == 0:
            yield _format_header(rows)
            projection = _escape_formulas(rows, ("customer_id", "prediction") if is_kaggle else ())
        with open_temp_file(Path(tempfile.gettempdir())) as part_path:
            _execute(rows.project(projection) if projection else rows, "copy", path=str(part_path), options=options)
            with part_path.open("rb") as part:
                while chunk := part.read(COPY_BUFFER_BYTES):
                    yield chunk


def _format_header(rows: Relation) -> bytes:
    escaped = _execute(rows, "escaped_header", names=rows.columns, text=_escape_formula("name")).fetchall()[0][0]
    line = io.StringIO()
    csv.writer(line, lineterminator="\n").writerow(escaped)
    return line.getvalue().encode()


def _escape_formulas(rows: Relation, exempt_columns: Iterable[str]) -> str:
    """Return the select list of `rows` in which no text is a formula to a spreadsheet."""
    columns = zip(rows.columns, rows.types, strict=True)
    is_text = {name: column_type.id in ("varchar", "enum") for name, column_type in columns}
    is_text |= {name: False for name in exempt_columns if name in is_text}
    return ", ".join(_escape_formula(name) if is_text[name] else quote_identifier(name) for name in rows.columns)


def _escape_formula(column: str) -> Sql:
    return render_statement("files.escaped_text", text=Sql(f"{quote_identifier(column)}::varchar"))


def _write_workbook(rows: Relation, path: Path) -> None:
    import xlsxwriter

    if len(rows) > MAX_SHEET_ROWS or len(rows.columns) > MAX_SHEET_COLUMNS:
        raise DataError(f"A sheet holds {MAX_SHEET_ROWS:,} rows and {MAX_SHEET_COLUMNS:,} columns. Export CSV instead.")
    archive = io.BytesIO()  # a zip file that fails on a full disk raises again when it is collected
    with open_temp_directory(Path(tempfile.gettempdir())) as directory, ExitStack() as files:
        options = {"constant_memory": True, "nan_inf_to_errors": True, "use_zip64": True, "tmpdir": directory}
        workbook = xlsxwriter.Workbook(archive, options)
        sheet = workbook.add_worksheet("hmrec")
        files.enter_context(sheet.row_data_fh)  # so would the file of its rows
        sheet.freeze_panes(1, 1)
        sheet.set_column(0, len(rows.columns) - 1, 22)
        sheet.set_row(0, None, workbook.add_format({"bold": True}))
        names = rows.columns
        for row_index, row in enumerate(chain([names], _iterate_rows(rows))):
            for column_index, value in enumerate(row):
                if _fits_number_cell(value):
                    sheet.write(row_index, column_index, value)
                elif value is not None:
                    sheet.write_string(row_index, column_index, _to_cell_text(value, names[column_index]))
        try:
            workbook.close()
        except xlsxwriter.exceptions.FileCreateError as error:
            raise OSError(str(error)) from None
    path.write_bytes(archive.getbuffer())


def _fits_number_cell(value: object) -> bool:
    if isinstance(value, Decimal):
        return len(value.as_tuple().digits) <= MAX_CELL_DIGITS or Decimal(f"{value:.{MAX_CELL_DIGITS}g}") == value
    return isinstance(value, float) or (isinstance(value, int) and abs(value) < 10**MAX_CELL_DIGITS)


def _to_cell_text(value: object, column: str) -> str:
    if len(text := str(value)) > MAX_CELL_LENGTH:
        raise DataError(
            f"A value of {column!r} has {len(text):,} characters, and a cell holds {MAX_CELL_LENGTH:,}. "
            "Export CSV instead."
        )
    return text


def _iterate_rows(rows: Relation) -> Iterator[tuple[Any, ...]]:
    for batch in rows.to_arrow_reader(10_000):
        yield from zip(*(column.to_pylist() for column in batch.columns), strict=True)
