"""A plain EASE (Steck 2019) for lists.py, on the articles of most weight."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.linalg import inv
from scipy.sparse import csr_matrix

MAX_ARTICLE_COUNT = 10_000  # it inverts a dense articles x articles matrix


def create_models(history: pd.DataFrame) -> Iterator[tuple[str, int, float]]:
    """Yield each model's name, the half-life of a purchase in days, and its regularization."""
    for half_life, regularization in ((15, 5), (30, 20), (60, 50)):
        yield f"ease-regularization{regularization}", half_life, regularization


def compute_lists(
    regularization: float, pairs: pd.DataFrame, customers: NDArray[np.intp], k: int, excludes_bought: bool
) -> pd.DataFrame:
    weights = csr_matrix((pairs["weight"], (pairs["customer"], pairs["article"])))
    kept = np.argsort(-weights.sum(axis=0).A1, kind="stable")[:MAX_ARTICLE_COUNT]
    weights = weights[:, kept]
    gram = (weights.T @ weights).toarray()
    gram[gram < 1e-6] = 0  # denormal numbers would slow the inverse a hundredfold
    gram[np.diag_indices_from(gram)] += regularization
    inverse = inv(gram, overwrite_a=True, check_finite=False, assume_a="pos")
    inverse /= -inverse.diagonal().copy()
    np.fill_diagonal(inverse, 0)
    scores = weights[customers] @ inverse
    if excludes_bought:
        scores[weights[customers].nonzero()] = -np.inf
    best = np.argsort(-scores, axis=1, kind="stable")[:, :k]
    return pd.DataFrame({"customer": np.repeat(customers, k), "article": kept[best].ravel()})
