"""Scores from the stored trees.

XGBoost walks each tree row by row. Here each value becomes a byte that counts the thresholds it has reached, and each
split is applied to a block of those bytes at once, which gives the same sums several times faster.
"""

import json
from collections.abc import Iterable
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from hmrec.engine.session import Job
from hmrec.engine.steps import step
from hmrec.learn.arrays import Codes, Floats
from hmrec.learn.compiled import compile_exact
from hmrec.learn.feature_matrix import PRIOR, build_feature_matrix

ROWS_PER_BLOCK = 1024
SPLITS_PER_PASS, THRESHOLDS_PER_PASS = 4, 8
"""The kernels' inner loops are unrolled this often, so that a row's state stays in a register."""
MAX_BIN = 127
SCORES = pa.schema({"customer": pa.int32(), "article": pa.int32(), "source": pa.string(), "score": pa.float32()})
Bins = NDArray[np.int8]


class Forest(NamedTuple):
    """Trees as flat arrays. Leaves are numbered from left to right, and a tree's splits are in preorder.

    A row starts at leaf 0. A split moves the rows that are at its `first_leaves` and whose bin is above its
    `last_left_bins` to its `right_leaves`.
    """

    threshold_starts: Codes
    thresholds: Floats
    split_starts: Codes
    bin_rows: Codes
    """Twice the split's feature index, plus 1 if a missing value goes right."""
    last_left_bins: Bins
    first_leaves: Any
    right_leaves: Any
    leaf_values: Floats


@step(directory="ranker")
def ranker_scores(ranker_features: Iterable[pa.RecordBatch], ranker_trees: pa.Table, *, job: Job) -> pa.Table:
    """The trees' score, from 0 to 1, for each shortlisted article. With no trees there are no rows."""
    (stored,) = ranker_trees.to_pylist()
    if stored["model"] is None:
        return SCORES.empty_table()
    names, forest = stored["features"], load_forest(stored["model"], len(stored["features"]))
    batches = []
    for batch in ranker_features:
        job.report()
        columns = build_feature_matrix(batch, names)
        margins = sum_leaves(columns, forest) + columns[names.index(PRIOR)]
        # The scale is that of a customer who buys about one candidate in twenty.
        scores = 1 / (1 + 20 * np.exp(stored["mean_prior"] - margins))
        # Copies, because a column would keep its whole batch in memory.
        keys = {name: pa.concat_arrays([batch[name]]) for name in SCORES.names[:-1]}
        batches.append(pa.record_batch(keys | {"score": scores}))
    return pa.Table.from_batches(batches) if batches else SCORES.empty_table()


@lru_cache(maxsize=1)
def load_forest(model: bytes, feature_count: int) -> Forest:
    """Convert a model in XGBoost's JSON format."""
    trees = json.loads(model)["learner"]["gradient_booster"]["model"]["trees"]
    flattened = [_flatten_tree(tree) for tree in trees]
    leaf_values = np.zeros((len(trees), max(len(leaves) for _, leaves in flattened)), np.float32)
    for values, (_, leaves) in zip(leaf_values, flattened, strict=True):
        values[: len(leaves)] = leaves
    splits = np.array([split for tree_splits, _ in flattened for split in tree_splits]).reshape(-1, 5)
    features, conditions, missing_goes_right, first_leaves, right_leaves = splits.T
    last_left_bins, thresholds = np.zeros(len(splits), np.int8), []
    for feature in range(feature_count):
        distinct, last_left_bins[features == feature] = np.unique(conditions[features == feature], return_inverse=True)
        thresholds.append(np.append(distinct, [np.nan] * (-len(distinct) % THRESHOLDS_PER_PASS)))
    leaf_type = np.min_scalar_type(leaf_values.shape[1] - 1)
    return Forest(
        np.cumsum([0, *map(len, thresholds)], dtype=np.int32),
        np.concatenate(thresholds).astype(np.float32),
        np.cumsum([0, *(len(tree_splits) for tree_splits, _ in flattened)], dtype=np.int32),
        (2 * features + missing_goes_right).astype(np.int32),
        last_left_bins,
        first_leaves.astype(leaf_type),
        right_leaves.astype(leaf_type),
        leaf_values,
    )


def _flatten_tree(tree: dict[str, Any]) -> tuple[list[list[float]], list[float]]:
    """Return a tree's splits, padded to whole passes, and its leaf values.

    A split is its feature, its threshold, whether a missing value goes right, and its subtrees' first leaves.
    """
    splits: list[list[float]] = []
    leaves: list[float] = []

    def visit(node: int) -> None:
        condition = tree["split_conditions"][node]
        if tree["left_children"][node] < 0:
            leaves.append(condition)
            return
        split = [tree["split_indices"][node], condition, 1 - tree["default_left"][node], len(leaves)]
        splits.append(split)
        visit(tree["left_children"][node])
        split.append(len(leaves))
        visit(tree["right_children"][node])

    visit(0)
    return splits + splits[-1:] * (-len(splits) % SPLITS_PER_PASS), leaves  # a repeated split moves no row


@compile_exact
def sum_leaves(columns: Floats, forest: Forest) -> Floats:
    """Return the sum of all trees' leaf values for each row. `columns` has one row for each feature."""
    sums = np.zeros(columns.shape[1], np.float32)
    bins = np.empty((2 * len(columns), ROWS_PER_BLOCK), np.int8)
    counts, leaves = np.empty(ROWS_PER_BLOCK, np.int32), np.empty(ROWS_PER_BLOCK, forest.first_leaves.dtype)
    for first in range(0, len(sums), ROWS_PER_BLOCK):
        block = sums[first : first + ROWS_PER_BLOCK]
        for feature in range(len(columns)):
            values = columns[feature, first : first + len(block)]
            start, end = forest.threshold_starts[feature], forest.threshold_starts[feature + 1]
            _bin_values(values, forest.thresholds[start:end], counts, bins[2 * feature], bins[2 * feature + 1])
        for tree in range(len(forest.leaf_values)):
            _find_leaves(forest, tree, bins, leaves[: len(block)])
            for row in range(len(block)):
                block[row] += forest.leaf_values[tree, leaves[row]]
    return sums


@compile_exact
def _bin_values(values: Floats, thresholds: Floats, counts: Codes, missing_left: Bins, missing_right: Bins) -> None:
    """Count the thresholds that each value has reached. A missing value gets 0 in one result, MAX_BIN in the other."""
    counts[: len(values)] = 0
    for start in range(0, len(thresholds), THRESHOLDS_PER_PASS):
        t0, t1, t2, t3, t4, t5, t6, t7 = thresholds[start : start + THRESHOLDS_PER_PASS]
        for row in range(len(values)):
            value = values[row]
            low_count = (value >= t0) + (value >= t1) + (value >= t2) + (value >= t3)
            counts[row] += low_count + (value >= t4) + (value >= t5) + (value >= t6) + (value >= t7)
    for row in range(len(values)):
        missing_left[row] = counts[row]
        missing_right[row] = MAX_BIN if np.isnan(values[row]) else counts[row]


@compile_exact
def _find_leaves(forest: Forest, tree: int, bins: Bins, leaves: Any) -> None:
    leaves[:] = 0
    bin_rows, limits, sources, targets = forest[3:7]
    for split in range(forest.split_starts[tree], forest.split_starts[tree + 1], SPLITS_PER_PASS):
        a, b, c, d = split, split + 1, split + 2, split + 3
        row_a, limit_a, source_a, target_a = bin_rows[a], limits[a], sources[a], targets[a]
        row_b, limit_b, source_b, target_b = bin_rows[b], limits[b], sources[b], targets[b]
        row_c, limit_c, source_c, target_c = bin_rows[c], limits[c], sources[c], targets[c]
        row_d, limit_d, source_d, target_d = bin_rows[d], limits[d], sources[d], targets[d]
        for row in range(len(leaves)):
            leaf = leaves[row]
            leaf = target_a if (leaf == source_a) & (bins[row_a, row] > limit_a) else leaf
            leaf = target_b if (leaf == source_b) & (bins[row_b, row] > limit_b) else leaf
            leaf = target_c if (leaf == source_c) & (bins[row_c, row] > limit_c) else leaf
            leaves[row] = target_d if (leaf == source_d) & (bins[row_d, row] > limit_d) else leaf
