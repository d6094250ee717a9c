"""Articles that have not sold, in a shop where a new article of each kind launches every three days."""

import random
from collections import Counter
from datetime import timedelta

import pytest
from shops import CUTOFF, FAST_SETTINGS, write_csv

import hmrec

LAUNCH_AGES = range(90, -16, -3)
START_RATES = {"hit": 9, "flop": 1}


def write_shop(directory, future_days=0, has_launch=True):
    """Write a shop in which an article sells for twelve days from its launch, at the daily rate of its kind."""
    generator = random.Random(0)
    purchases = [
        (f"c{generator.randrange(150)}", f"{kind}{launch_age}", CUTOFF - timedelta(days=age))
        for age in range(90, -future_days, -1)
        for launch_age in LAUNCH_AGES
        for kind, rate in START_RATES.items()
        for _ in range(rate if 0 <= launch_age - age < 12 else 0)
    ]
    catalogue = [
        (f"{kind}{age}", kind, CUTOFF - timedelta(days=age))[: 3 if has_launch else 2]
        for age in LAUNCH_AGES
        for kind in START_RATES
    ]
    directory.mkdir()
    write_csv(directory / "orders.csv", ["customer_id", "article_id", "date"], purchases)
    write_csv(directory / "articles.csv", ["article_id", "category", "launch_date"][: len(catalogue[0])], catalogue)


def build_shop(directory, **settings):
    return hmrec.Project(
        directory, f"{directory}-build", config="", cutoff=CUTOFF, k=4, **FAST_SETTINGS | settings
    ).build()


def read_lists(result):
    return result.sql("select customer_id, rank, article_id, score from recommendations order by all").fetchall()


@pytest.fixture(scope="module")
def result(tmp_path_factory):
    directory = tmp_path_factory.mktemp("launch") / "shop"
    write_shop(directory)
    with build_shop(directory) as result:
        yield result


def test_demand_is_estimated_from_the_starts_of_the_same_category(result):
    demand = dict(result.sql("select article_id, demand from unsold_demand").fetchall())
    assert demand["hit0"] > 4 * demand["flop0"]
    assert demand["hit-3"] == pytest.approx(demand["hit0"] * 4 / 7, rel=0.01)


def test_launching_article_is_recommended_and_a_later_one_is_not_eligible(result):
    list_counts = Counter(article for _, _, article, _ in read_lists(result))
    assert list_counts["hit0"] > 10 * list_counts["flop0"]
    assert list_counts["hit-9"] == 0
    assert "its launch date removed it" in result.explain("c1", "hit-9").articles[0].summary


def test_sales_after_the_cutoff_change_no_list(result, tmp_path):
    write_shop(tmp_path / "shop", future_days=10)
    with build_shop(tmp_path / "shop") as later:
        assert read_lists(later) == read_lists(result)


@pytest.mark.parametrize("recipe", ["ranker", "popular"])
def test_promotion_of_unsold_articles_follows_the_estimate(recipe, tmp_path):
    write_shop(tmp_path / "shop", has_launch=False)
    promotion = {"rules.promote.new.where": "days_on_sale = 0", "rules.promote.new.count": 2}
    with build_shop(tmp_path / "shop", recipe=recipe, **promotion) as result:
        promoted = result.sql("select article_id from recommend('unknown') where source = 'new'").fetchall()
    assert [article[:3] for (article,) in promoted] == ["hit", "hit"]
