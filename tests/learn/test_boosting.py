from datetime import timedelta

import numpy as np
import pyarrow as pa
import pytest
import xgboost
from shops import CUTOFF, build_lists, create_project, generate_log, read_published_lists, write_log

import hmrec
from hmrec.engine.session import Job
from hmrec.learn.boosting import ranker_trees
from hmrec.learn.feature_matrix import build_feature_matrix
from hmrec.learn.tree_effects import compute_shapley_values
from hmrec.learn.tree_scorer import ranker_scores


@pytest.fixture(scope="module")
def rows():
    """Customers buy where `signal` is high or missing, whatever the prior says."""
    rng = np.random.default_rng(0)
    count = 30_000
    signal = rng.random(count)
    missing = rng.random(count) < 0.05
    bought = ((signal > 0.9) | missing) & (rng.random(count) < 0.8)
    return pa.table(
        {
            "cutoff": pa.array([CUTOFF] * count),
            "customer": np.arange(count, dtype=np.int32) // 60,
            "article": np.arange(count, dtype=np.int32) % 60,
            "source": ["any"] * count,
            "bought": bought,
            "importance": pa.array(np.ones(count), mask=~bought),
            "prior": rng.normal(size=count),
            "signal": pa.array(signal, mask=missing),
            "noise": np.where(rng.random(count) < 0.1, np.inf, rng.integers(5, size=count)),
        }
    )


def train_trees(rows, **changes):
    return ranker_trees(
        rows.to_batches(7000),
        job=Job(),
        **{"trees": 60, "effort": 1, "depth": 4, "rate": 0.3, "min_hits": 10, "seed": 0} | changes,
    )


def test_trees_learn_a_planted_rule_against_the_prior(rows):
    scores = ranker_scores(rows.to_batches(1000), train_trees(rows), job=Job())["score"].to_numpy()
    signal = rows["signal"].to_numpy()
    planted = (signal > 0.9) | np.isnan(signal)
    assert planted[np.argsort(-scores)[: planted.sum()]].mean() > 0.9


def test_scores_are_xgboosts_own(rows):
    trees = train_trees(rows)
    (stored,) = trees.to_pylist()
    assert stored["features"] == ["prior", "signal", "noise"]
    matrix = np.column_stack([rows[name].to_numpy() for name in stored["features"]]).astype(np.float32)
    matrix[np.isinf(matrix)] = np.nan
    margins = xgboost.Booster(model_file=bytearray(stored["model"])).inplace_predict(matrix) + matrix[:, 0]
    expected = 1 / (1 + 20 * np.exp(stored["mean_prior"] - margins))
    np.testing.assert_allclose(
        ranker_scores(rows.to_batches(1000), trees, job=Job())["score"].to_numpy(), expected, rtol=1e-6
    )


def test_order_of_the_rows_does_not_change_the_trees(rows):
    shuffled = rows.take(np.random.default_rng(1).permutation(len(rows)))
    assert train_trees(shuffled)["model"] == train_trees(rows)["model"]


def test_too_little_history_falls_back_to_own_purchases_with_a_notice():
    write_log(generate_log(rows=300))
    assert any("too little history" in text for text in hmrec.Project("log.csv").build().run["notices"])
    build_lists(out="plain", recipe="own_purchases")
    assert read_published_lists() == read_published_lists("plain")


@pytest.mark.parametrize(
    ("days", "rows", "expected"),
    [
        (3, 3000, [(back, 1) for back in range(1, 3)]),
        (100, 6000, [(7 * back, 7) for back in range(1, 5)]),
        (400, 900, [(28 * back, 28) for back in range(1, 4)]),
    ],
)
def test_training_periods_fit_the_history(days, rows, expected):
    write_log(generate_log(customers=500, rows=rows, ages=range(1, days + 1)))
    periods = (
        hmrec.Project("log.csv")
        .build("training_periods", cutoff=CUTOFF)
        .sql("from training_periods order by cutoff desc")
    )
    assert periods.fetchall() == [(CUTOFF - timedelta(days=back), length) for back, length in expected]


def test_source_drops_out_where_the_shop_lacks_its_role():
    write_log(generate_log())
    sources = {node["name"] for node in create_project().ls("+ranker") if node["group"] == "candidates"}
    assert "bought_before" in sources
    assert not sources & {"other_colours", "recently_viewed"}


def test_effects_are_xgboosts_own_shapley_values(rows):
    (stored,) = train_trees(rows, depth=6).to_pylist()
    matrix = build_feature_matrix(rows.slice(0, 40), stored["features"]).T
    booster = xgboost.Booster(model_file=bytearray(stored["model"]))
    expected = booster.predict(xgboost.DMatrix(matrix), pred_contribs=True)[:, :-1]
    np.testing.assert_allclose(compute_shapley_values(stored["model"], matrix), expected, atol=1e-4)
