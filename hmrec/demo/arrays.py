"""The array helpers of the generator."""

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]


def apportion_total(total: int, weights: Floats) -> Ints:
    """Return integers in proportion to `weights` that sum to exactly `total`."""
    cumulative = np.cumsum(weights)
    return np.asarray(np.diff(np.rint(cumulative / cumulative[-1] * total).astype(np.int64), prepend=0))


def compute_offsets(sizes: Ints) -> Ints:
    """Return the start of each consecutive group of `sizes`, followed by the end of the last."""
    return np.concatenate([[0], np.cumsum(sizes)])


def forward_fill_indices(mask: NDArray[np.bool_]) -> Ints:
    """Return, for each index, the nearest index at or before it where `mask` is true."""
    return np.maximum.accumulate(np.where(mask, np.arange(len(mask)), 0))


def sample_columns(rng: np.random.Generator, weights: Floats, rows: Ints) -> Ints:
    """Sample a column of `weights` for each of `rows`, in proportion to that row's entries."""
    cumulative = np.cumsum(weights / weights.sum(axis=1, keepdims=True))
    columns = np.searchsorted(cumulative, rows + rng.random(len(rows))) - rows * weights.shape[1]
    return np.asarray(np.clip(columns, 0, weights.shape[1] - 1))
