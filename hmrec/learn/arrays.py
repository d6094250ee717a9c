"""Conversions between Arrow tables and the dense arrays that training and search work on."""

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Codes = NDArray[np.int32]


def get_codes(table: pa.Table, column: str) -> Codes:
    return np.asarray(table[column].to_numpy(), dtype=np.int32)


def factorize_codes(values: Codes) -> tuple[Codes, Codes]:
    """Return the distinct codes in ascending order, and each value's index among them."""
    present = np.zeros(values.max(initial=0) + 2, bool)  # one more, for the cold-start customer's -1
    present[values + 1] = True
    indexes = np.cumsum(present, dtype=np.int32) - 1
    return (np.flatnonzero(present) - 1).astype(np.int32), indexes[values + 1]


def find_indexes(values: Codes, keys: Codes) -> Codes:
    """Return the index in `keys` of each of `values`, or -1."""
    indexes = np.full(max(values.max(initial=0), keys.max(initial=0)) + 2, -1, np.int32)
    indexes[keys + 1] = np.arange(len(keys))
    return indexes[values + 1]


def build_vector_table(key: str, keys: NDArray[np.integer], matrix: Floats) -> pa.Table:
    vectors = pa.FixedSizeListArray.from_arrays(np.ascontiguousarray(matrix).reshape(-1), matrix.shape[1])
    return pa.table({key: keys, "vector": vectors})


def get_matrix(table: pa.Table) -> Floats:
    """Return the column `vector` as the rows of a matrix."""
    column = table["vector"]
    vectors = column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()
    width = -1 if len(table) else getattr(vectors.type, "list_size", 1)
    return np.asarray(vectors.flatten().to_numpy().reshape(len(table), width), dtype=np.float32)


def get_sorted_vectors(table: pa.Table, key: str) -> tuple[Codes, Floats]:
    """Return the column `key` in ascending order, and the matching vectors."""
    keys, matrix = table[key].to_numpy(), get_matrix(table)
    order = slice(None) if (keys[:-1] <= keys[1:]).all() else np.argsort(keys, kind="stable")
    return keys[order], np.require(matrix[order], requirements="W")


def normalize_rows(matrix: Floats) -> Floats:
    norms = np.sqrt(np.einsum("ij,ij->i", matrix, matrix, dtype=np.float64))
    return np.asarray(matrix / np.where(norms > 0, norms, 1).astype(np.float32)[:, None], dtype=np.float32)
