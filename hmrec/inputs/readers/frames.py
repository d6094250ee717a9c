"""Stores data frames, Arrow tables and DuckDB relations as parquet files in the cache."""

import hashlib
from collections.abc import Callable, Iterator
from itertools import chain
from pathlib import Path
from typing import Any

import duckdb

from hmrec.engine.cache import Cache, is_complete_parquet
from hmrec.engine.files import TEMP_SUFFIX
from hmrec.errors import DataError, UsageError
from hmrec.inputs.readers.columnar import prepare_for_parquet

BATCH_ROWS = 122_880


def stage_frame(frame: object, cache: Cache, name: str) -> Path:
    import pyarrow as pa

    try:
        if isinstance(frame, duckdb.DuckDBPyRelation):  # through Arrow, instants would get the machine's zone
            return _store_by_content(lambda path: prepare_for_parquet(frame).write_parquet(str(path)), cache, name)
        reader = pa.RecordBatchReader.from_stream(_get_arrow_stream(frame, name))
        return _store_by_content(lambda path: _write_batches(reader.schema, reader, path), cache, name)
    except (pa.ArrowException, duckdb.Error, ValueError, OverflowError) as error:
        raise DataError(f"The {name} frame cannot be read as a table: {error}") from None


def stage_batches(batches: Iterator[Any], cache: Cache, name: str) -> Path:
    """Store one or more Arrow batches, with only one in memory at a time."""
    first = next(batches)
    return _store_by_content(lambda path: _write_batches(first.schema, chain([first], batches), path), cache, name)


def _store_by_content(write: Callable[[Path], None], cache: Cache, name: str) -> Path:
    """Return a parquet file named by its content, so that unchanged rows leave the cache valid."""
    temp_path = cache.directory / f".{name}{TEMP_SUFFIX}"
    try:
        write(temp_path)
        with temp_path.open("rb") as stream:
            path = cache.get_path(hashlib.file_digest(stream, "sha256").hexdigest()[:24], f"{name}.parquet")
        if not is_complete_parquet(path):
            temp_path.replace(path)
    finally:
        temp_path.unlink(missing_ok=True)
    return path


def _write_batches(schema: object, batches: Iterator[Any], path: Path) -> None:
    import pyarrow.parquet as pq

    with pq.ParquetWriter(path, schema) as writer:
        for batch in filter(len, batches):
            writer.write_batch(batch)


def _get_arrow_stream(frame: Any, name: str) -> object:
    import pyarrow as pa

    library = type(frame).__module__.partition(".")[0]
    if library == "polars" and hasattr(frame, "collect"):
        return frame.collect()
    if library == "pandas" and hasattr(frame, "columns"):
        keys = [key for key in frame.index.names if key is not None and key not in frame.columns]
        frame = frame.reset_index(keys) if keys else frame
        return pa.table([_convert_pandas_column(column) for _, column in frame.items()], list(map(str, frame.columns)))
    if not hasattr(frame, "__arrow_c_stream__"):
        raise UsageError(
            f"{name} must be a path, a pandas or polars frame, an Arrow table or a DuckDB relation, "
            f"not a {type(frame).__name__}."
        )
    return frame


def _convert_pandas_column(column: Any) -> object:
    import pyarrow as pa

    try:
        return pa.array(column)
    except pa.ArrowException, OverflowError:  # objects of several types, as in ids 85123 and "85123A"
        return pa.array(column.astype("string"))
