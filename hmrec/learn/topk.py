"""The k highest dot products for each query, without ever holding a queries x articles matrix.

A matrix product gives an upper bound for each pair, and only a pair whose bound beats the query's k-th best score so
far is scored exactly. So the result does not depend on the batch, the thread count or the BLAS library.
"""

import importlib
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hmrec.learn.arrays import Codes, Floats
from hmrec.learn.compiled import compile_exact, compile_leaf, dot
from hmrec.learn.eligibility import Eligibility, is_eligible
from hmrec.learn.score_bounds import compute_norms, partition_by_similarity, reduce_dimensions

TILE_QUERIES, TILE_ARTICLES = 128, 1024
"""A tile of bounds stays in the core's L2 cache between being written and being read."""
LANES = 32
PIVOT_STEPS = 8
MAX_DIRECT_PRODUCTS = 200_000_000
"""Up to this many multiplications, scoring every pair is faster than importing BLAS."""
NUMBA_BLAS = "scipy.linalg.cython_blas"

_blas_limits, _blas_user_count, _blas_lock = ExitStack(), 0, threading.Lock()


def find_top_k(
    queries: Floats,
    articles: Floats,
    k: int,
    excluded: tuple[Codes, Codes] | None = None,
    threads: int = 1,
    report: Callable[[float], None] = lambda done: None,
    eligibility: Eligibility | None = None,
) -> tuple[Codes, Floats]:
    """Return each query's best `k` rows of `articles` and their scores. Ties go to the lower row, and -1 pads.

    `excluded` holds (query row, article row) pairs that must not be returned, and `eligibility` further ones.
    """
    rows, columns = excluded or (np.empty(0, np.int32), np.empty(0, np.int32))
    order = np.lexsort((columns, rows))
    exclusions = np.searchsorted(rows[order], np.arange(len(queries) + 1)), columns[order]
    queries, articles = np.ascontiguousarray(queries), np.ascontiguousarray(articles)
    best = np.full((len(queries), k), -1, np.int32)
    scores = np.full(best.shape, -np.inf, np.float32)
    if not best.size:
        return best, scores
    if len(queries) * articles.size <= MAX_DIRECT_PRODUCTS:
        _score_all_pairs(queries, articles, exclusions, eligibility, best, scores)
        return best, scores

    importlib.import_module(NUMBA_BLAS)  # only a loaded library can be limited
    with limit_blas_threads(), ThreadPoolExecutor(threads) as pool:
        reduced_queries, reduced_articles = reduce_dimensions(queries, articles, k)
        tolerances = _compute_tolerances(queries, articles)
        tiles = partition_by_similarity(reduced_articles, TILE_ARTICLES)
        centroids = np.stack([reduced_articles[tile].mean(axis=0) for tile in tiles])
        tile_columns = np.concatenate(tiles)
        tiled = tile_columns, articles[tile_columns], reduced_articles[tile_columns]
        blocks = partition_by_similarity(reduced_queries, TILE_QUERIES)

        def search_block(index: int) -> None:
            report(index / len(blocks))
            block = blocks[index]
            reduced_block = reduced_queries[block]
            # The most promising tiles come first, which raises the thresholds early.
            tile_order = np.argsort(-(centroids @ reduced_block.sum(axis=0)))
            _search_block(
                block, queries, reduced_block, tolerances, tile_order, *tiled, exclusions, eligibility, best, scores
            )

        list(pool.map(search_block, range(len(blocks))))
    return best, scores


@contextmanager
def limit_blas_threads() -> Iterator[None]:
    """Limit BLAS to one thread. The limit is process-wide, so the last user to leave lifts it."""
    global _blas_user_count
    with _blas_lock:
        controller = _get_blas_controller(NUMBA_BLAS in sys.modules)
        _blas_limits.enter_context(controller.limit(limits=1, user_api="blas"))
        _blas_user_count += 1
    try:
        yield
    finally:
        with _blas_lock:
            _blas_user_count -= 1
            if not _blas_user_count:
                _blas_limits.close()


@cache
def _get_blas_controller(is_scipy_loaded: bool) -> Any:
    """Return a controller of the libraries loaded by now. `is_scipy_loaded` is the cache key."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


def _compute_tolerances(queries: Floats, articles: Floats) -> Floats:
    """Return, for each query, how far float32 rounding can put a bound below the exact score."""
    article_norms = compute_norms(articles)
    relative_error = (articles.shape[1] + 32) * np.finfo(np.float32).eps
    tolerances = compute_norms(queries) * article_norms[np.isfinite(article_norms)].max(initial=0) * relative_error
    return np.asarray(tolerances + np.finfo(np.float32).tiny, np.float32)  # a tie must survive, even at zero


Exclusions = tuple[NDArray[np.int64], Codes]
"""The offset of each query's excluded article rows, and those rows in ascending order."""


@compile_exact
def _score_all_pairs(
    queries: Floats,
    articles: Floats,
    exclusions: Exclusions,
    eligibility: Eligibility | None,
    best: Codes,
    scores: Floats,
) -> None:
    for row in range(len(queries)):
        for column in range(len(articles)):
            score = dot(queries[row], articles[column])
            if score >= scores[row, -1]:
                _insert_if_allowed(row, column, score, exclusions, eligibility, best, scores)


@compile_exact
def _search_block(
    rows: Codes,
    queries: Floats,
    reduced_queries: Floats,
    tolerances: Floats,
    tile_order: NDArray[np.int64],
    columns: Codes,
    articles: Floats,
    reduced_articles: Floats,
    exclusions: Exclusions,
    eligibility: Eligibility | None,
    best: Codes,
    scores: Floats,
) -> None:
    """Search for `queries[rows]`. `articles` are in the order of the tiles, and `columns` are their original rows."""
    buffer = np.empty(len(rows) * TILE_ARTICLES, np.float32)
    survivors = np.empty(TILE_ARTICLES, np.int32)
    thresholds = np.full(len(rows), -np.inf, np.float32)
    for tile_index in tile_order:
        start = tile_index * TILE_ARTICLES
        width = min(TILE_ARTICLES, len(articles) - start)
        bounds = buffer[: len(rows) * width].reshape(len(rows), width)
        np.dot(reduced_queries, reduced_articles[start : start + width].T, bounds)
        for index in range(len(rows)):
            row, floor, ceiling = rows[index], thresholds[index], np.float32(np.inf)
            if floor == -np.inf:  # scoring the highest bounds first saves the insertions that they would displace
                floor = _find_pivot(bounds[index], best.shape[1])
            while floor < ceiling:
                for survivor in range(_find_above(bounds[index], floor, survivors)):
                    offset = survivors[survivor]
                    if thresholds[index] < bounds[index, offset] <= ceiling:
                        score, column = dot(queries[row], articles[start + offset]), columns[start + offset]
                        if score >= scores[row, -1]:
                            _insert_if_allowed(row, column, score, exclusions, eligibility, best, scores)
                            thresholds[index] = scores[row, -1] - tolerances[row]
                floor, ceiling = thresholds[index], floor


@compile_exact
def _find_pivot(values: Floats, count: int) -> np.float32:
    """Return a number that slightly more than `count` of `values` exceed, by bisection. Any number is correct."""
    low, high = values[0], values[0]
    for value in values[:: len(values) // LANES + 1]:
        low, high = min(low, value), max(high, value)
    high += high - low
    for _ in range(PIVOT_STEPS):
        middle = (low + high) / np.float32(2)
        low, high = (middle, high) if _count_above(values, middle) > count else (low, middle)
    return np.float32(low if np.isfinite(low) else -np.inf)


@compile_exact
def _find_above(values: Floats, threshold: np.float32, indexes: Codes) -> int:
    """Write the indexes of the values above `threshold` to `indexes`, and return their count."""
    count = 0
    for start in range(0, len(values), LANES):
        lanes = values[start : start + LANES]
        if _count_above(lanes, threshold):  # vectorized, unlike the loop below
            for lane in range(len(lanes)):
                indexes[count] = start + lane
                count += lanes[lane] > threshold
    return count


@compile_exact
def _count_above(values: Floats, threshold: np.float32) -> np.int32:
    count = np.int32(0)
    for index in range(len(values)):
        count = np.int32(count + np.int32(values[index] > threshold))
    return count


@compile_leaf
def _insert_if_allowed(
    row: int,
    column: int,
    score: np.float32,
    exclusions: Exclusions,
    eligibility: Eligibility | None,
    best: Codes,
    scores: Floats,
) -> None:
    if eligibility is not None and not is_eligible(eligibility, row, column):
        return
    offsets, excluded_columns = exclusions
    low, high = offsets[row], offsets[row + 1]
    while low < high:
        middle = (low + high) // 2
        if excluded_columns[middle] == column:
            return
        low, high = (middle + 1, high) if excluded_columns[middle] < column else (low, middle)
    slot = best.shape[1]
    while slot > 0 and (score, -column) > (scores[row, slot - 1], -best[row, slot - 1]):
        slot -= 1
    if slot < best.shape[1]:
        for later_slot in range(best.shape[1] - 1, slot, -1):
            best[row, later_slot], scores[row, later_slot] = best[row, later_slot - 1], scores[row, later_slot - 1]
        best[row, slot], scores[row, slot] = column, score
