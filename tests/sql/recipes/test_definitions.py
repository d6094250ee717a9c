"""Each recipe's lists are those of its definition."""

from collections import Counter

import pytest
from shops import CUTOFF, Row, build_lists, create_project, generate_log, write_log

from sql.recipes import reference

RARE = [Row("rare", "seldom", 2), Row("rare", "hardly", 20), Row("lapsed", "a1", 90), Row("", "guests", 1)]
LOG = generate_log(customers=80, articles=100, ages=range(-6, 100)) + RARE
CUSTOMERS = {row.customer for row in reference.sort_history(LOG)} - {""}


@pytest.fixture(scope="module")
def directory(tmp_path_factory):
    """One build directory, so that the log is read once."""
    return write_log(LOG, tmp_path_factory.mktemp("shop") / "log.csv").parent


def build_recipe_lists(directory, recipe, **settings):
    lists = build_lists(directory / "log.csv", directory / "build", recipe, cutoff=CUTOFF, **settings)
    assert set(lists) == CUSTOMERS
    return lists


def read_vectors(directory):
    with create_project(out=directory / "build").result as result:
        return dict(result.sql("select article_id, vector from article_vectors").fetchall())


@pytest.mark.parametrize(("days", "k"), [(15, 12), (2, 60)])
def test_popular_then_older_sellers_by_count(directory, days, k):
    scores, fallback_scores = reference.score_popular(LOG, days), reference.score_refill(LOG, days)
    for articles in build_recipe_lists(directory, "popular", k=k, popular={"days": days}).values():
        reference.assert_agrees(articles, scores, fallback_scores, k)
    with create_project(out=directory / "build").result as result:
        assert dict(result.sql("from popularity").fetchall()) == pytest.approx(scores)


@pytest.mark.parametrize("windows", [(7, 15, 23, 31), (2, 60)])
def test_repurchase(directory, windows):
    fallback_scores = reference.score_refill(LOG)
    for customer, articles in build_recipe_lists(directory, "repurchase", repurchase={"windows": windows}).items():
        reference.assert_agrees(articles, reference.score_repurchase(LOG, customer, windows), fallback_scores)


@pytest.mark.parametrize(("last_n", "days", "min_count"), [(5, 77, 10), (2, 30, 12)])
def test_itemcf(directory, last_n, days, min_count):
    lists = build_recipe_lists(directory, "itemcf", itemcf={"last_n": last_n, "days": days, "min_count": min_count})
    vectors, fallback_scores = read_vectors(directory), reference.score_refill(LOG)

    counts = Counter(row.article for row in reference.sort_history(LOG) if row.age <= days and row.customer)
    assert set(vectors) == {article for article, count in counts.items() if count >= min_count}
    assert lists["rare"][:2] == ["seldom", "hardly"]
    for customer, articles in lists.items():
        reference.assert_agrees(articles, reference.score_itemcf(LOG, customer, vectors, last_n, days), fallback_scores)


@pytest.mark.parametrize(
    ("strategy", "last_n", "exclude_history"),
    [
        ("weighted_mean", 50, False),
        ("mean", 50, False),
        ("recent", 50, True),
        ("weighted_mean", 6, True),
    ],
)
def test_product2vec_follows_its_strategy_and_last_n(directory, strategy, last_n, exclude_history):
    chosen = {"strategy": strategy, "last_n": last_n, "exclude_history": exclude_history}
    lists = build_recipe_lists(directory, "product2vec", product2vec=chosen)
    vectors, fallback_scores = read_vectors(directory), reference.score_refill(LOG)

    latest = {
        customer_id: [row.article for row in reference.get_customer_rows(LOG, customer_id)[-last_n:]]
        for customer_id in CUSTOMERS
    }
    counts = Counter(article for sentence in latest.values() if len(sentence) >= 2 for article in sentence)
    assert set(vectors) == {article for article, count in counts.items() if count >= 10}
    for customer, articles in lists.items():
        scores = reference.score_product2vec(LOG, customer, vectors, last_n, strategy)
        reference.assert_agrees(articles, scores, fallback_scores, without=latest[customer] if exclude_history else ())


def test_ties_end_on_the_article_first_sold():
    write_log([Row("x", "late", 1), Row("x", "early", 1), Row("y", "early", 40), Row("y", "late", 39)])
    assert build_lists(recipe="popular")["x"] == ["early", "late"]
