"""Where an export goes: to a file, to stdout, to a bucket, or into a database table."""

import io
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import IO

from duckdb.sqltypes import DuckDBPyType

from hmrec.connectors import sqlite_files
from hmrec.connectors.buckets import Bucket, includes_object
from hmrec.connectors.postgres_writer import replace_postgres_table
from hmrec.connectors.sqlite_writer import replace_sqlite_table
from hmrec.engine.quoting import quote_identifier
from hmrec.errors import HmrecError, UsageError
from hmrec.store.build_reader import BuildReader, Relation
from hmrec.store.output_guard import (
    create_parents,
    is_special_file,
    open_output,
    refuse_build_file,
    remove_own_output,
)
from hmrec.store.temp_files import open_temp_file
from hmrec.urls import POSTGRES, S3, STDOUT, get_holdout_name, get_scheme

Target = Path | str
"""A file; or as text, a URL or STDOUT."""
ROWS_PER_BATCH = 100_000
STORED_TYPES = {
    **{f"{sign}{size}": "bigint" for sign in ("", "u") for size in ("tinyint", "smallint", "integer")},
    **{name: name for name in ("bigint", "float", "double", "boolean", "date")},
    "decimal": "double",
    **dict.fromkeys(["list", "array", "struct", "map"], "json::varchar"),
}
"""By DuckDB type. Every other type goes into a table as text."""
MAX_DOUBLE_DIGITS, MAX_BIGINT_DIGITS = 15, 18


def is_database(target: Target, table: str | None) -> bool:
    """Return True for a database. Raise UsageError if `target` is unsupported or does not go with `table`."""
    if (scheme := get_scheme(target)) not in (None, S3, *POSTGRES):
        raise UsageError(f"hmrec writes to files, postgresql:// and s3://, not {scheme}://.")
    is_sqlite = isinstance(target, Path) and (
        target.suffix.lower() in sqlite_files.ENDINGS
        or (table is not None and target.is_file() and sqlite_files.is_sqlite(target))
    )
    if (is_sqlite or scheme in POSTGRES) and (not table or table.endswith(".") or "\0" in table):
        raise UsageError("Name the table to write, with --table NAME.")
    if table is not None and not (is_sqlite or scheme in POSTGRES):
        raise UsageError(f"--table is for postgresql://... or a file that ends in {', '.join(sqlite_files.ENDINGS)}.")
    return table is not None


def write_table(target: Target, table: str, rows: Relation, max_shrink: float) -> None:
    """Replace the rows of `table`, unless it would lose more than the share `max_shrink` of its lists."""
    columns = [
        f"{name}::{_get_stored_type(column_type)} as {name}"
        for name, column_type in zip(map(quote_identifier, rows.columns), rows.types, strict=True)
    ]
    with rows.project(", ".join(columns)).to_arrow_reader(ROWS_PER_BATCH) as reader:
        if isinstance(target, str):
            replace_postgres_table(target, table, reader, max_shrink)
        else:
            _write_sqlite_table(target, table, reader, max_shrink)


def _write_sqlite_table(target: Path, table: str, reader: object, max_shrink: float) -> None:
    refuse_build_file(target)
    is_new = not target.exists()
    with create_parents(target):
        try:
            replace_sqlite_table(target, table, reader, max_shrink)
        except BaseException:
            if is_new and target.exists() and not target.stat().st_size:  # the transaction was rolled back
                target.resolve().unlink()
            raise


@contextmanager
def open_destination(build: BuildReader, target: Target, *, is_holdout: bool = False) -> Iterator[Path]:
    """Yield a temporary file, which goes to `target` if the block succeeds, or with `is_holdout` beside it."""
    if is_holdout and (target == STDOUT or (isinstance(target, Path) and is_special_file(target))):
        raise UsageError("The control group goes to a second file, so it needs a file's name and not stdout or a pipe.")
    if isinstance(target, Path):
        path = Path(get_holdout_name(str(target))) if is_holdout else target
        with open_output(build, path, permissions_from=target) as temp_path:
            yield temp_path
        return
    deliver: Callable[[Path], None] = _copy_to_stdout
    if target != STDOUT:
        deliver = _open_bucket(build, get_holdout_name(target) if is_holdout else target).upload
    with open_temp_file(Path(tempfile.gettempdir())) as temp_path:
        yield temp_path
        deliver(temp_path)


def remove_stale_holdout(build: BuildReader, target: Target) -> None:
    """Remove the control group of the export that `target` has replaced, if hmrec wrote it."""
    if isinstance(target, Path):
        remove_own_output(build, Path(get_holdout_name(str(target))))


def _get_stored_type(column_type: DuckDBPyType) -> str:
    if column_type.id == "decimal":
        precision, scale = (value for _, value in column_type.children)
        if scale == 0 and int(str(precision)) > MAX_DOUBLE_DIGITS:  # an id or a card number
            return "bigint" if int(str(precision)) <= MAX_BIGINT_DIGITS else "varchar"
    return STORED_TYPES.get(column_type.id, "varchar")


def _open_bucket(build: BuildReader, url: str) -> Bucket:
    bucket, settings = Bucket(url), build.manifest.settings
    if url.endswith("/") or url.count("/") < 3:
        raise UsageError(f"{url} is a directory. Name an object in it.")
    for source in filter(None, [*settings.source, settings.articles, settings.customers]):
        if includes_object(source, url):
            raise UsageError(f"{url} is within the project's input, {source}. Choose another directory.")
    return bucket


def _copy_to_stdout(path: Path) -> None:
    if not hasattr(sys.stdout, "buffer"):
        raise UsageError("This stdout takes no bytes, as in a notebook. Name a file.")
    try:
        sys.stdout.flush()
        with path.open("rb") as file, _open_stdout() as stdout:
            shutil.copyfileobj(file, stdout)
    except OSError as error:
        raise HmrecError(f"Cannot write to stdout: {error.strerror}.") from None


@contextmanager
def _open_stdout() -> Iterator[IO[bytes]]:
    """Yield a buffer of its own: Python would try a failed write again at exit, and print a second error."""
    try:
        descriptor = sys.stdout.fileno()
    except io.UnsupportedOperation:
        descriptor = None
    with nullcontext(sys.stdout.buffer) if descriptor is None else open(descriptor, "wb", closefd=False) as stream:
        yield stream
        stream.flush()
