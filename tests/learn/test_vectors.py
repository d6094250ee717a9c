"""Training finds what was planted, and the search finds what brute force does."""

import numpy as np
import pytest
from shops import create_project, generate_log, get_group, write_log
from sql.recipes.reference import compute_cosine

from hmrec.learn.score_bounds import reduce_dimensions
from hmrec.learn.topk import find_top_k


def train_vectors(recipe, **settings):
    write_log(generate_log(customers=400, rows=6000, ages=range(1, 70)))
    with create_project().build(recipe=recipe, **{recipe: settings}) as result:
        return dict(result.sql("select article_id, vector from article_vectors").fetchall())


def compute_same_group_share(vectors):
    """Return the share of each article's five nearest that are in its group. Chance gives under a quarter."""
    alike = []
    for article, vector in vectors.items():
        nearest = sorted(vectors, key=lambda other: -compute_cosine(vector, vectors[other]))[1:6]
        alike += [get_group(other) == get_group(article) for other in nearest]
    return np.mean(alike)


@pytest.mark.parametrize(
    ("recipe", "settings"),
    [
        ("itemcf", {}),
        ("product2vec", {}),
        ("product2vec", {"algorithm": "cbow", "hierarchical_softmax": True}),
    ],
)
def test_articles_of_one_group_become_neighbours(recipe, settings):
    vectors = train_vectors(recipe, **settings)
    assert len(vectors) == 40
    assert compute_same_group_share(vectors) > 0.85


def test_ranker_beats_best_sellers_where_tastes_differ():
    write_log(generate_log(customers=1000, articles=200, rows=8000, ages=range(1, 60)))
    with create_project().evaluate(["ranker", "popular"]) as evaluation:
        scores = evaluation.to_dict()["recipes"]
    assert scores["ranker"]["map"] > 1.5 * scores["popular"]["map"]


@pytest.mark.parametrize(
    ("queries", "articles", "k", "threads"),
    [(1, 1, 1, 1), (3, 5, 12, 1), (0, 9, 3, 1), (4, 0, 3, 1), (257, 513, 12, 2), (600, 1500, 100, 3)],
)
@pytest.mark.parametrize("max_direct_products", [0, np.inf])
def test_top_k_is_brute_force_with_ties_by_row(monkeypatch, max_direct_products, queries, articles, k, threads):
    """Small whole numbers make every product exact, and many of them equal."""
    monkeypatch.setattr("hmrec.learn.topk.MAX_DIRECT_PRODUCTS", max_direct_products)
    rng = np.random.default_rng(queries)
    left, right = (rng.integers(-3, 4, (rows, 7)).astype(np.float32) for rows in (queries, articles))
    barred = rng.random((queries, articles)) < 0.2
    products = np.where(barred, -np.inf, left @ right.T)
    products = np.hstack([products, np.full((queries, k), -np.inf)])
    expected = np.argsort(-products, axis=1, kind="stable")[:, :k]
    expected_scores = np.take_along_axis(products, expected, axis=1)

    pairs = tuple(rng.permutation(np.argwhere(barred)).astype(np.int32).T)
    best, scores = find_top_k(left, right, k, pairs, threads)

    np.testing.assert_array_equal(scores, expected_scores)
    np.testing.assert_array_equal(best, np.where(expected_scores > -np.inf, expected, -1))


@pytest.mark.parametrize("decay", [1, 0.7])
def test_top_k_with_bounds_equals_scoring_every_pair(monkeypatch, decay):
    """With `decay` below 1, a few axes hold most of the variance, so the search reduces the dimensions."""
    rng = np.random.default_rng(0)
    queries, articles = (
        (rng.standard_normal((count, 48)) * decay ** np.arange(48)).astype(np.float32) for count in (2100, 8500)
    )
    queries[0], articles[100:140] = 0, articles[7]  # ties
    assert (reduce_dimensions(queries, articles, 12)[0].shape[1] < 48) == (decay < 1)
    excluded = tuple(rng.integers(0, 2100, (2, 200_000), np.int32))
    actual = find_top_k(queries, articles, 12, excluded, threads=2)
    monkeypatch.setattr("hmrec.learn.topk.MAX_DIRECT_PRODUCTS", np.inf)
    for actual_matrix, expected_matrix in zip(actual, find_top_k(queries, articles, 12, excluded), strict=True):
        np.testing.assert_array_equal(actual_matrix, expected_matrix)


def test_top_k_gives_a_query_the_same_scores_in_any_batch():
    rng = np.random.default_rng(0)
    queries, articles = (rng.standard_normal((rows, 100), np.float32) for rows in (300, 2000))
    together = find_top_k(queries, articles, 12, threads=2)
    np.testing.assert_allclose(together[1], -np.sort(-queries @ articles.T)[:, :12], rtol=1e-5)
    for part in (slice(0, 1), slice(250, 263)):
        for alone, batched in zip(find_top_k(queries[part], articles, 12), together, strict=True):
            np.testing.assert_array_equal(alone, batched[part])
