"""The recipe itemcf: customer and article vectors by stochastic gradient descent.

Steps that run at the same time share no vector, so training repeats on any number of threads.
"""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from hmrec.engine.session import Job
from hmrec.engine.steps import step
from hmrec.errors import ModelError
from hmrec.learn.arrays import Codes, Floats, build_vector_table, factorize_codes, get_codes
from hmrec.learn.compiled import compile_fused, dot
from hmrec.learn.neighbours import find_nearest

UPDATES_PER_ROUND = 500_000
CUSTOMERS_PER_BLOCK = 2048


def _initialize_vectors(
    purchases: pa.Table, column: str, dimensions: int, scale: float, random: np.random.Generator
) -> tuple[Codes, Codes, Floats]:
    """Return a column's distinct codes, each purchase's index among them, and a random vector for each."""
    keys, indexes = factorize_codes(get_codes(purchases, column))
    return keys, indexes, random.standard_normal((len(keys), dimensions), np.float32) * np.float32(scale)


def _shuffle_by_block(rows: Codes, random: np.random.Generator) -> NDArray[np.int64]:
    """Return a random order that goes through the customers block by block, whose vectors then stay in the cache."""
    order = random.permutation(len(rows))
    indexes = random.permutation(rows.max(initial=0) // CUSTOMERS_PER_BLOCK + 1).astype(np.uint16)
    return order[np.argsort(indexes[rows[order] // CUSTOMERS_PER_BLOCK], kind="stable")]


def _split_independent_updates(rows: Codes, columns: Codes) -> Iterator[list[NDArray[np.int64]]]:
    """Yield the SGD updates in rounds of two parts, which have neither a customer nor an article in common."""
    size = min(UPDATES_PER_ROUND, len(rows) // 16 + 1)
    for first in range(0, len(rows), size):
        # By 64 vectors at a time, because two cores that write to neighbours in memory slow each other.
        row_halves, column_halves = (indexes[first : first + size] // 64 % 2 for indexes in (rows, columns))
        for crossed in (0, 1):
            yield [first + np.flatnonzero((row_halves == half) & (column_halves == half ^ crossed)) for half in (0, 1)]


@step(directory="recipes/itemcf", section="itemcf")
def itemcf_vectors(
    itemcf_purchases: pa.Table,
    *,
    job: Job,
    dimensions: int,
    init_scale: float,
    epochs: int,
    rate: float,
    regularization: float,
    seed: int,
) -> pa.Table:
    """Each article's vector, from fitting 1 to each purchase and 0 to as many pairs drawn at random."""
    random = np.random.default_rng(seed)
    _, rows, user_factors = _initialize_vectors(itemcf_purchases, "customer", dimensions, init_scale, random)
    articles, columns, vectors = _initialize_vectors(itemcf_purchases, "article", dimensions, init_scale, random)
    count = len(rows)
    rows = np.concatenate([rows, random.integers(max(len(user_factors), 1), size=count, dtype=np.int32)])
    columns = np.concatenate([columns, random.integers(max(len(articles), 1), size=count, dtype=np.int32)])
    order = _shuffle_by_block(rows, random)
    rows, columns, labels = rows[order], columns[order], (order < count).astype(np.float32)
    rates = np.float32(rate), np.float32(regularization)

    def train_part(part: tuple[Codes, Codes, Floats]) -> None:
        _apply_pointwise_updates(*part, user_factors, vectors, *rates)

    rounds = [
        [(rows[part], columns[part], labels[part]) for part in pair]
        for pair in _split_independent_updates(rows, columns)
    ]
    with ThreadPoolExecutor(job.threads) as pool:
        for done in range(steps := len(rounds) * epochs):
            job.report(done / steps)
            list(pool.map(train_part, rounds[done % len(rounds)]))
    if not np.isfinite(vectors).all():
        raise ModelError("itemcf's training diverged. Lower itemcf.rate or itemcf.init_scale.")
    return build_vector_table("article", articles, vectors)


@compile_fused
def _apply_pointwise_updates(
    rows: Codes,
    columns: Codes,
    labels: Floats,
    user_factors: Floats,
    vectors: Floats,
    rate: np.float32,
    decay: np.float32,
) -> None:
    for index in range(len(rows)):
        user_factor, vector = user_factors[rows[index]], vectors[columns[index]]
        error = labels[index] - min(max(dot(user_factor, vector), np.float32(0)), np.float32(1))
        for axis in range(len(user_factor)):
            user_factor[axis] += rate * (error * vector[axis] - decay * user_factor[axis])
            vector[axis] += rate * (error * user_factor[axis] - decay * vector[axis])


@step(directory="recipes/itemcf")
def itemcf_neighbours(
    itemcf_profiles: pa.Table,
    itemcf_vectors: pa.Table,
    searched_articles: pa.Table,
    excluded_pairs: pa.Table,
    list_pools: pa.Table | None = None,
    article_classes: pa.Table | None = None,
    customer_classes: pa.Table | None = None,
    allowed_classes: pa.Table | None = None,
    excluded_groups: pa.Table | None = None,
    *,
    job: Job,
    list_depth: int,
) -> pa.Table:
    """For each customer, the eligible articles with the highest sum of cosines with their last purchases."""
    tables = itemcf_profiles, itemcf_vectors, searched_articles, excluded_pairs
    class_tables = article_classes, customer_classes, allowed_classes, excluded_groups
    return find_nearest(job, *tables, list_pools, class_tables, list_depth=list_depth, measure="sum_of_cosines")
