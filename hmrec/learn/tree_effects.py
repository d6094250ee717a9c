"""What each feature added to a score: exact Shapley values, as XGBoost's own `pred_contribs` gives them."""

import json
from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa

from hmrec.engine.steps import step
from hmrec.learn.arrays import Floats, get_codes
from hmrec.learn.feature_matrix import PRIOR, build_feature_matrix

Split = tuple[int, float, bool, bool, float]
"""Feature, threshold, whether a missing value goes left, whether the path does, and the share of rows that do."""


@step
def ranker_effects(ranker_features: pa.Table, ranker_trees: pa.Table) -> pa.Table:
    """Each feature's value and its effect on the score's log-odds, for each shortlisted article."""
    (stored,) = ranker_trees.to_pylist()
    names = stored["features"] if stored["model"] else []
    values = build_feature_matrix(ranker_features, names).T
    effects = np.zeros(values.shape)
    if names:
        effects = compute_shapley_values(stored["model"], values)
        effects[:, names.index(PRIOR)] += values[:, names.index(PRIOR)] - stored["mean_prior"]
    return pa.table(
        {
            **{key: np.repeat(get_codes(ranker_features, key), len(names)) for key in ("customer", "article")},
            "feature": pa.array(names * len(values), pa.string()),
            "value": pa.array(values.ravel().astype(float), from_pandas=True),
            "effect": effects.ravel(),
        }
    )


def compute_shapley_values(model: bytes, rows: Floats) -> Any:
    """Compute Shapley values. A leaf's contribution is a polynomial's integral, exact by Gaussian quadrature."""
    trees = json.loads(model)["learner"]["gradient_booster"]["model"]["trees"]
    leaves = [leaf for tree in trees for leaf in _iterate_leaves(tree, 0, [])]
    depth = max(1, *(len(path) for _, path in leaves))
    # A path is padded with splits that every row passes, which change nothing.
    padded = np.array([[*path, *[(0, np.nan, False, False, 1)] * (depth - len(path))] for _, path in leaves])
    features, thresholds, missing_left, left, shares = np.moveaxis(padded, 2, 0)
    features = features.astype(int)
    # Splits on one feature count as one, at its first split.
    same = features[:, :, None] == features[:, None, :]
    same &= (same.argmax(axis=2) == np.arange(depth))[:, :, None]
    shares = np.where(same, shares[:, None, :], 1).prod(axis=2)
    points, weights = np.polynomial.legendre.leggauss(depth // 2 + 1)
    values, effects = np.array([value for value, _ in leaves]), np.zeros(rows.shape)
    for row, effect in zip(rows, effects, strict=True):
        goes_left = np.where(np.isnan(row[features]), missing_left, row[features] < thresholds.astype(np.float32))
        passes = ~(same & ((goes_left != left) & ~np.isnan(thresholds))[:, None, :]).any(axis=2)
        factors = shares[..., None] + (passes - shares)[..., None] * (points + 1) / 2
        integrals = (factors.prod(axis=1, keepdims=True) / factors) @ weights / 2
        np.add.at(effect, features, values[:, None] * (passes - shares) * integrals)
    return effects


def _iterate_leaves(tree: dict[str, Any], node: int, path: list[Split]) -> Iterator[tuple[float, list[Split]]]:
    if tree["left_children"][node] < 0:
        yield tree["split_conditions"][node], path
        return
    split = tree["split_indices"][node], tree["split_conditions"][node], tree["default_left"][node]
    for side in ("left_children", "right_children"):
        child = tree[side][node]
        share = tree["sum_hessian"][child] / tree["sum_hessian"][node]
        yield from _iterate_leaves(tree, child, [*path, (*split, side == "left_children", share)])
