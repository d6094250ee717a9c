"""Projects vectors to two dimensions."""

import warnings
from importlib import import_module
from importlib.util import find_spec
from typing import Any

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from hmrec.errors import UsageError

Matrix = NDArray[np.float32]

METHOD_NAMES = {"pca": "PCA", "tsne": "t-SNE", "umap": "UMAP"}
REQUIRED_MODULES = {"tsne": "sklearn", "umap": "umap"}
REQUIRED_PACKAGES = {"tsne": "scikit-learn", "umap": "umap-learn"}
MIN_DISTINCT_VECTORS = 10
"""Fewer vectors have no neighbourhood structure to preserve, and are projected by PCA."""


def select_method(requested: str | None) -> str:
    """Validate `requested`. The default is t-SNE if installed, because UMAP's JIT compilation outlasts the report."""
    if requested is None:
        return "tsne" if find_spec(REQUIRED_MODULES["tsne"]) else "pca"
    if requested not in METHOD_NAMES:
        raise UsageError(f"There is no projection {requested!r}. The projections are {', '.join(METHOD_NAMES)}.")
    if requested in REQUIRED_MODULES and not find_spec(REQUIRED_MODULES[requested]):
        package = REQUIRED_PACKAGES[requested]
        raise UsageError(f"The projection {requested} requires {package}: run `pip install {package}`, or use pca.")
    return requested


def project_vectors(vectors: Matrix, method: str, seed: int) -> tuple[Matrix, str]:
    """Return 2-D points that are close where the cosine of `vectors` is high, and the method that was used."""
    unit_vectors = normalize_vectors(vectors)
    if method == "pca" or len(np.unique(unit_vectors, axis=0)) < MIN_DISTINCT_VECTORS or vectors.shape[1] < 2:
        return _project_by_pca(unit_vectors), "pca"
    model = (_create_tsne if method == "tsne" else _create_umap)(len(vectors), seed)
    # One thread keeps the result deterministic. The limit applies only to libraries that are already imported.
    with threadpool_limits(1), warnings.catch_warnings(action="ignore", category=FutureWarning):
        return np.asarray(model.fit_transform(unit_vectors), dtype=np.float32), method


def normalize_vectors(vectors: Matrix) -> Matrix:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-12), dtype=np.float32)


def _project_by_pca(vectors: Matrix) -> Matrix:
    centred = np.pad(vectors - vectors.mean(axis=0), ((0, 0), (0, 1)))  # 1-D vectors need a second axis
    _, axes = np.linalg.eigh(centred.T @ centred)
    return np.asarray(centred @ axes[:, [-1, -2]], dtype=np.float32)


def _create_tsne(point_count: int, seed: int) -> Any:
    from sklearn.manifold import TSNE

    perplexity = min(30, point_count // 40 + 3)
    return TSNE(perplexity=perplexity, max_iter=300 + point_count // 6, angle=0.8, random_state=seed)


def _create_umap(point_count: int, seed: int) -> Any:
    with warnings.catch_warnings(action="ignore", category=ImportWarning):
        umap = import_module("umap")  # its exports are untyped

    return umap.UMAP(n_neighbors=min(15, point_count - 1), random_state=seed, n_jobs=1)
