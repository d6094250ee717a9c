"""From vectors to scores: each customer's nearest articles, and the score of given pairs."""

from typing import Literal

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from hmrec.engine.session import Job
from hmrec.engine.steps import step
from hmrec.learn.arrays import (
    Codes,
    Floats,
    factorize_codes,
    find_indexes,
    get_codes,
    get_sorted_vectors,
    normalize_rows,
)
from hmrec.learn.compiled import compile_exact, dot
from hmrec.learn.eligibility import Eligibility, build_eligibility
from hmrec.learn.topk import find_top_k

ROUNDING_OFFSET = 2.0**20
"""Added and subtracted, it leaves a multiple of 2**-33. Sums of those are exact, in any order."""

Measure = Literal["sum_of_cosines", "cosine_of_sum"]


def find_nearest(
    job: Job,
    profiles: pa.Table,
    vectors: pa.Table,
    searched_articles: pa.Table,
    excluded_pairs: pa.Table,
    list_pools: pa.Table | None,
    class_tables: tuple[pa.Table | None, ...],
    *,
    list_depth: int,
    measure: Measure,
) -> pa.Table:
    """Return (customer, article, score) for the articles of each pool that are nearest to each weighted profile.

    `class_tables` are the arguments of `build_eligibility`. Plans stored by 0.2.0 lack them and `list_pools`.
    """
    customers, queries, articles, matrix = _build_vector_space(profiles, vectors, measure)
    depths = {row["pool"]: row["search_depth"] for row in list_pools.to_pylist()} if list_pools else {}
    matches = []
    for number, pool in enumerate(split_pools(searched_articles)):
        in_pool = find_indexes(articles, get_codes(pool, "article")) >= 0
        eligibility = None
        if class_tables[0] is not None:
            eligibility = build_eligibility(customers, articles[in_pool], number, *class_tables)
        space = customers, queries, articles[in_pool], matrix[in_pool]
        matches.append(search_nearest(job, *space, excluded_pairs, depths.get(number, list_depth), eligibility))
    if len(matches) == 1:
        return matches[0]
    return pa.concat_tables(matches).group_by(["customer", "article", "score"]).aggregate([])


def split_pools(searched_articles: pa.Table) -> list[pa.Table]:
    """Return the rows of each `pool`: 0 for all articles, then one for each promotion."""
    numbers = (
        get_codes(searched_articles, "pool")
        if "pool" in searched_articles.column_names
        else np.zeros(len(searched_articles), np.int32)
    )
    return [searched_articles.filter(numbers == number) for number in range(numbers.max(initial=0) + 1)]


def search_nearest(
    job: Job,
    customers: Codes,
    queries: Floats,
    articles: Codes,
    matrix: Floats,
    excluded: pa.Table,
    count: int,
    eligibility: Eligibility | None = None,
) -> pa.Table:
    """Return (customer, article, score) for each customer's `count` highest dot products among the allowed pairs."""
    rows, columns = (
        find_indexes(get_codes(excluded, "customer"), customers),
        find_indexes(get_codes(excluded, "article"), articles),
    )
    is_known = (rows >= 0) & (columns >= 0)
    best, scores = find_top_k(
        queries, matrix, count, (rows[is_known], columns[is_known]), job.threads, job.report, eligibility
    )
    is_filled = best >= 0
    customers = np.repeat(customers, is_filled.sum(axis=1))
    return pa.table({"customer": customers, "article": articles[best[is_filled]], "score": scores[is_filled]})


def _build_vector_space(profiles: pa.Table, vectors: pa.Table, measure: Measure) -> tuple[Codes, Floats, Codes, Floats]:
    articles, matrix = get_sorted_vectors(vectors, "article")
    directions = normalize_rows(matrix)
    customers, rows = factorize_codes(get_codes(profiles, "customer"))
    columns = find_indexes(get_codes(profiles, "article"), articles)
    weights = np.asarray(profiles["weight"].to_numpy(), dtype=np.float64)
    sums = np.zeros((len(customers), matrix.shape[1]))
    _sum_weighted_vectors(rows, columns, weights, directions if measure == "sum_of_cosines" else matrix, sums)
    queries = sums.astype(np.float32)
    return customers, normalize_rows(queries) if measure == "cosine_of_sum" else queries, articles, directions


@compile_exact
def _sum_weighted_vectors(
    rows: Codes, columns: Codes, weights: NDArray[np.float64], matrix: Floats, sums: NDArray[np.float64]
) -> None:
    for index in range(len(rows)):
        if columns[index] >= 0:
            total, vector, weight = sums[rows[index]], matrix[columns[index]], weights[index]
            for axis in range(len(total)):
                total[axis] += (weight * vector[axis] + ROUNDING_OFFSET) - ROUNDING_OFFSET


@step
def cosine_matches(profiles: pa.Table, vectors: pa.Table, pairs: pa.Table) -> pa.Table:
    """Each pair's cosine. Only the stored plans of format 1 name this step."""
    customers, queries, articles, matrix = _build_vector_space(profiles, vectors, "cosine_of_sum")
    rows, columns = (
        find_indexes(get_codes(pairs, "customer"), customers),
        find_indexes(get_codes(pairs, "article"), articles),
    )
    is_known = (rows >= 0) & (columns >= 0)
    rows, columns = rows[is_known], columns[is_known]
    scores = _compute_dot_products(rows, columns, queries, matrix)
    return pa.table({"customer": customers[rows], "article": articles[columns], "score": scores})


@compile_exact
def _compute_dot_products(rows: Codes, columns: Codes, queries: Floats, matrix: Floats) -> Floats:
    scores = np.empty(len(rows), np.float32)
    for index in range(len(rows)):
        scores[index] = dot(queries[rows[index]], matrix[columns[index]])
    return scores
