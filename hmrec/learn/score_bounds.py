"""Upper bounds on dot products, at a fraction of their cost.

In the basis of the principal components, the first coordinates carry most of a dot product. By the Cauchy-Schwarz
inequality the others add at most the product of their norms, which becomes one more coordinate.
"""

import numpy as np

from hmrec.learn.arrays import Codes, Floats

MIN_QUERY_COUNT, MIN_ARTICLE_COUNT = 2048, 8192
"""With fewer queries or articles, rotating the others costs more than it saves."""
SAMPLE_QUERY_COUNT, SAMPLE_ARTICLE_COUNT = 64, 4096
WIDTH_STEP = 8
MAX_TAIL_VARIANCE_SHARE = 0.15
"""If the weaker half of the axes holds more of the variance, the bounds are too loose to be worth a trial."""
RESCORE_COST = 24
"""The cost of one exact score, in scores of a matrix product. It allows for the low thresholds early in a scan."""


def reduce_dimensions(queries: Floats, articles: Floats, k: int) -> tuple[Floats, Floats]:
    """Return vectors whose dot products are at least those of `queries` and `articles`, up to rounding.

    Their width minimizes the estimated cost of a search for the top `k`. If no width saves time, the inputs are
    returned.
    """
    if len(queries) < MIN_QUERY_COUNT or len(articles) <= max(MIN_ARTICLE_COUNT, k * RESCORE_COST):
        return queries, articles
    sample = queries[:: len(queries) // SAMPLE_QUERY_COUNT]
    variances, basis = _compute_principal_axes(queries, articles)
    if variances[len(variances) // 2 :].sum() > MAX_TAIL_VARIANCE_SHARE * variances.sum():
        return queries, articles
    sample, rotated_articles = sample @ basis, articles @ basis
    width = _choose_width(sample, rotated_articles, k)
    if width == articles.shape[1]:
        return queries, articles
    return _truncate(queries @ basis, width), _truncate(rotated_articles, width)


def partition_by_similarity(vectors: Floats, size: int) -> list[Codes]:
    """Return the row numbers of `vectors` in groups of similar ones: the leaves of a k-d tree.

    Every group but the last has `size` rows.
    """
    groups, pending = [], [np.arange(len(vectors), dtype=np.int32)]
    while pending:
        rows = pending.pop()
        if len(rows) <= size:
            groups.append(rows)
            continue
        axis = vectors[rows[:: len(rows) // SAMPLE_QUERY_COUNT + 1]].var(axis=0).argmax()
        middle = max(len(rows) // size // 2, 1) * size
        rows = rows[np.argpartition(vectors[rows, axis], middle)]
        pending += [rows[middle:], rows[:middle]]
    return groups


def compute_norms(vectors: Floats) -> Floats:
    return np.asarray(np.sqrt(np.einsum("ij,ij->i", vectors, vectors)), np.float32)


def _compute_principal_axes(queries: Floats, articles: Floats) -> tuple[Floats, Floats]:
    """Return the variances, in descending order, and the orthonormal axes (columns) of samples of both sets."""
    moments = np.zeros((articles.shape[1],) * 2)
    for vectors in (queries, articles):
        sample = np.nan_to_num(vectors[:: len(vectors) // SAMPLE_ARTICLE_COUNT + 1], posinf=0, neginf=0).astype(float)
        moments += sample.T @ sample / (np.vdot(sample, sample) or 1)
    variances, axes = np.linalg.eigh(moments)
    return variances[::-1].astype(np.float32), np.ascontiguousarray(axes[:, ::-1], np.float32)


def _choose_width(queries: Floats, articles: Floats, k: int) -> int:
    dimensions = articles.shape[1]
    thresholds = np.partition(queries @ articles.T, -k, axis=1)[:, -k, None]
    articles = articles[:: len(articles) // SAMPLE_ARTICLE_COUNT + 1]
    costs = {dimensions: float(dimensions)}
    for width in range(WIDTH_STEP, dimensions, WIDTH_STEP):
        bounds = _truncate(queries, width) @ _truncate(articles, width).T
        costs[width] = width + RESCORE_COST * dimensions * float(np.mean(bounds > thresholds))
    return int(min(costs, key=costs.__getitem__))


def _truncate(vectors: Floats, width: int) -> Floats:
    """Return `width` columns: the first coordinates, and the norm of the others."""
    return np.column_stack([vectors[:, : width - 1], compute_norms(vectors[:, width - 1 :])])
