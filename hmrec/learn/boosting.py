"""Training boosted trees on the feature table: every numeric column is a feature.

The trees correct the column `prior`. With little to learn from there are few, and the prior decides.
"""

import math
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from hmrec.engine.session import Job
from hmrec.engine.steps import step
from hmrec.errors import HmrecError
from hmrec.learn.arrays import Floats
from hmrec.learn.compiled import compile_exact
from hmrec.learn.feature_matrix import KEYS, PRIOR, build_feature_matrix, list_numeric_columns

try:
    import xgboost
except ValueError as error:  # XGBoostError, when its library does not load
    raise HmrecError(
        "XGBoost cannot be loaded. It needs OpenMP: on macOS run `brew install libomp`, on Linux install libgomp. "
        f"({str(error).strip().splitlines()[-1]})"
    ) from None

BIN_COUNT = 64
ROWS_FOR_BINS = 20_000
HITS_PER_TREE, HITS_PER_LEAF = 15, 450
MIN_DEPTH, MAX_DEPTH = 5, 7
ROWS_PER_THREAD = 100_000


class TrainingRows(NamedTuple):
    names: list[str]
    group_starts: NDArray[np.int64]
    """The first row of each customer and period, and then the row count."""
    importance: Floats
    """NaN unless the article was bought."""
    matrix: Floats


@step(
    directory="ranker",
    section="ranker",
    columns={
        "model": "in XGBoost's own JSON format; null if there was too little to train on",
        "features": "the names of the model's columns, in order",
        "gains": "each feature's total gain",
        "mean_prior": "the mean of the feature prior in training",
        "hits": "how many training rows were purchases",
        "rows": "how many rows were trained on",
    },
)
def ranker_trees(
    training_rows: Iterable[pa.RecordBatch],
    *,
    job: Job,
    trees: int,
    effort: float,
    depth: int | None,
    rate: float,
    min_hits: int,
    seed: int,
) -> pa.Table:
    """The boosted trees. One row."""
    rows = _read_sorted_rows(training_rows)
    hit_count, row_count = int(np.isfinite(rows.importance).sum()), len(rows.importance)
    model, mean_prior = None, 0.0
    gains: dict[str, Any] = {}
    if min_hits <= hit_count < row_count:
        parameters = {
            "max_depth": depth or min(MAX_DEPTH, max(MIN_DEPTH, int(math.log2(hit_count / HITS_PER_LEAF)))),
            "eta": rate / math.sqrt(max(effort, 1)),
            "min_child_weight": 5,
            "lambda": 100,
            "colsample_bynode": 0.3,
            "max_bin": BIN_COUNT,
            "base_score": 0,
            "seed": seed,
            "nthread": min(job.threads, 1 + row_count // ROWS_PER_THREAD),
        }
        mean_prior = float(rows.matrix[:, rows.names.index(PRIOR)].mean(dtype=np.float64))
        tree_count = min(math.ceil(trees * effort), hit_count // HITS_PER_TREE + 1)
        booster = _train_booster(job, rows, mean_prior, parameters, tree_count)
        model, gains = bytes(booster.save_raw("json")), booster.get_score(importance_type="total_gain")
    feature_gains = [gains.get(f"f{index}", 0) for index in range(len(rows.names))]
    return pa.table(
        {
            "model": pa.array([model], pa.binary()),
            "features": pa.array([rows.names], pa.list_(pa.string())),
            "gains": pa.array([feature_gains], pa.list_(pa.float64())),
            "mean_prior": [mean_prior],
            "hits": [hit_count],
            "rows": [row_count],
        }
    )


def _read_sorted_rows(batches: Iterable[pa.RecordBatch]) -> TrainingRows:
    """Return the rows sorted by period and customer, because the trees depend on their order."""
    names: list[str] = []
    key_blocks, blocks = [np.empty((len(KEYS), 0), np.int32)], []
    for batch in batches:
        names = [name for name in list_numeric_columns(batch) if name not in (*KEYS, "bought", "importance")]
        key_blocks.append(np.stack([batch[key].cast(pa.int32()).to_numpy() for key in KEYS]))
        blocks.append(build_feature_matrix(batch, [*names, "importance"]))
    cutoffs, customers, articles = np.hstack(key_blocks)
    # Later rows of the log can change the code of an unsold article, so the prior orders a customer's rows first.
    priors = np.hstack([np.empty(0), *(block[names.index(PRIOR)] for block in blocks)])
    order = np.lexsort((articles, priors, customers, cutoffs))
    # A feature of a role that the shop lacks is all null.
    has_values = ~np.all([np.isnan(block).all(axis=1) for block in blocks], axis=0)
    features = [index for index, name in enumerate(names) if has_values[index] or name == PRIOR]
    destinations, end = np.argsort(order), len(order)
    importance, matrix = np.empty(end, np.float32), np.empty((end, len(features)), np.float32)
    while blocks:  # each block is freed as it is copied
        block = blocks.pop()
        start = end - block.shape[1]
        importance[destinations[start:end]], matrix[destinations[start:end]] = block[-1], block[features].T
        end = start
    is_boundary = (np.diff(cutoffs[order]) != 0) | (np.diff(customers[order]) != 0)
    group_starts = np.concatenate([[0], np.flatnonzero(is_boundary) + 1, [len(order)]])
    return TrainingRows([names[index] for index in features], group_starts, importance, matrix)


def _train_booster(
    job: Job, rows: TrainingRows, mean_prior: float, parameters: dict[str, Any], tree_count: int
) -> xgboost.Booster:
    labels, starts = np.isfinite(rows.importance).astype(np.float32), rows.group_starts
    binning = {"max_bin": BIN_COUNT, "nthread": parameters["nthread"]}
    bins = xgboost.QuantileDMatrix(rows.matrix[:: len(labels) // ROWS_FOR_BINS + 1], **binning)
    base_margins = rows.matrix[:, rows.names.index(PRIOR)] - mean_prior
    data = xgboost.QuantileDMatrix(rows.matrix, labels, base_margin=base_margins, ref=bins, **binning)
    hit_rates = (np.add.reduceat(labels, starts[:-1]) + 0.01) / np.diff(starts)
    offsets = np.log(hit_rates / (1.02 - hit_rates))
    weights = np.repeat(np.fmax.reduceat(rows.importance, starts[:-1]), np.diff(starts))
    weights /= weights[labels > 0].mean()
    booster = xgboost.Booster(parameters, [data])
    for tree in range(tree_count):
        job.report(tree / tree_count)
        booster.update(
            data, tree, lambda margins, _: _compute_gradients(np.exp(-margins), labels, weights, starts, offsets)
        )
    return booster


@compile_exact
def _compute_gradients(
    inverse_odds: Floats, labels: Floats, weights: Floats, starts: NDArray[np.int64], offsets: NDArray[np.float64]
) -> tuple[Floats, Floats]:
    """Return the gradient and the Hessian of the logistic loss, with a free offset for each customer and period.

    The offset absorbs how much the customer buys, which no list depends on, and leaves the trees to learn what they
    buy. Two Newton steps before each tree update `offsets` in place.
    """
    probabilities = np.empty_like(inverse_odds)
    for group in range(len(offsets)):
        for _ in range(2):
            factor, gradient, hessian = np.exp(-offsets[group]), 0.0, 1e-3
            for row in range(starts[group], starts[group + 1]):
                probability = probabilities[row] = 1 / (1 + inverse_odds[row] * factor)
                gradient += labels[row] - probability
                hessian += probability * (1 - probability)
            offsets[group] += min(max(gradient / hessian, -1), 1)
    return weights * (probabilities - labels), weights * probabilities * (np.float32(1) - probabilities)
