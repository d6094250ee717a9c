"""The numeric columns of an Arrow table as a float matrix, for training and scoring the trees."""

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from hmrec.learn.arrays import Floats
from hmrec.learn.compiled import compile_exact

KEYS = ("cutoff", "customer", "article")
PRIOR = "prior"
"""The feature that the trees correct."""
NO_NULLS = np.frombuffer(b"", np.uint8)


def list_numeric_columns(batch: pa.RecordBatch) -> list[str]:
    tests = (pa.types.is_integer, pa.types.is_floating, pa.types.is_decimal, pa.types.is_boolean)
    return [field.name for field in batch.schema if any(test(field.type) for test in tests)]


def build_feature_matrix(table: pa.Table | pa.RecordBatch, names: list[str]) -> Floats:
    """Return a matrix with one row for each of the columns `names`, with NaN for null and for infinity."""
    matrix = np.empty((len(names), table.num_rows), np.float32)
    for row, name in zip(matrix, names if table.num_rows else [], strict=False):
        column = table[name]
        if column.type != pa.float32():
            column = column.cast(pa.float32(), safe=False)
        if isinstance(column, pa.ChunkedArray):
            column = column.combine_chunks()
        validity, data = column.buffers()
        bitmap = np.frombuffer(validity.to_pybytes(), np.uint8) if column.null_count else NO_NULLS
        row[:] = np.frombuffer(data, np.float32, len(row), 4 * column.offset)
        is_valid = np.unpackbits(bitmap, bitorder="little")[column.offset :]
        _mask_missing(row, is_valid)
    return matrix


@compile_exact
def _mask_missing(values: Floats, is_valid: NDArray[np.uint8]) -> None:
    """Replace infinities by NaN, and also each value whose entry in `is_valid`, which may be empty, is 0."""
    for index in range(len(values)):
        values[index] = np.nan if abs(values[index]) == np.inf else values[index]
    for index in range(min(len(values), len(is_valid))):
        values[index] = values[index] if is_valid[index] else np.nan
