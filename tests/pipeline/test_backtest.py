from math import log2
from pathlib import Path
from statistics import mean, stdev

import pytest
from shops import FAST_SETTINGS, fetch_column, run_cli, run_cli_json, write_csv, write_orders

import hmrec
from hmrec.config import flatten_keys

BEFORE = [("ann", "A", "2024-02-28"), ("bob", "B", "2024-01-02"), ("eve", "F", "2024-02-28")]
BOUGHT = {"ann": "ACDE", "bob": "CC", "new": "B", "eve": "G"}
LISTS = {"ann": "A B C", "bob": "D C C", "new": "A D E B", "absent": "G"}


@pytest.fixture(scope="module")
def by_hand(tmp_path_factory):
    directory = tmp_path_factory.mktemp("by_hand")
    week = [(customer, article, "2024-03-03") for customer, articles in BOUGHT.items() for article in articles]
    log = write_orders(directory / "log.csv", [*BEFORE, *week, ("new", "A", "2024-03-08")])
    lists = write_csv(directory / "lists.csv", "customer_id,prediction", LISTS.items())
    return hmrec.Project(log, directory / "build", config="").score(lists, cutoff="2024-03-01", k=3)


def test_metrics_agree_with_values_worked_out_by_hand(by_hand):
    # ann hits at 1 and 3, of 4 bought; bob at 2, once; new only past k; eve has no list.
    figures = by_hand.to_dict()["recipes"]["lists.csv"]
    expected = {
        "buyers": 4,
        "buyers_without_list": 1,
        "map": ((1 + 2 / 3) / 3 + 1 / 2) / 4,
        "recall": (2 / 4 + 1) / 4,
        "precision": (2 / 3 + 1 / 3) / 4,
        "ndcg": ((1 + 1 / 2) / (1 + 1 / log2(3) + 1 / 2) + 1 / log2(3)) / 4,
        "hit_rate": 2 / 4,
        "item_coverage": 5 / 6,
        "customer_coverage": 2 / 4,
        "novelty": (2 / 3 + 1 + 1) / 3,
    }
    assert {name: figures[name] for name in expected} == pytest.approx(expected)


def test_splits_agree_with_values_worked_out_by_hand(by_hand):
    splits = by_hand.to_dict()["recipes"]["lists.csv"]["splits"]
    assert {name: split["buyers"] for name, split in splits.items()} == {
        "recent": 2, "lapsed": 1, "new": 1, "repeat": 1, "first_time": 4,
    }  # fmt: skip
    assert {name: split["map"] for name, split in splits.items()} == pytest.approx(
        {"recent": 5 / 18, "lapsed": 1 / 2, "new": 0, "repeat": 1, "first_time": (1 / 9 + 1 / 2) / 4}
    )


def test_interval_is_that_of_the_paired_differences(by_hand):
    scores, baseline_scores = (
        fetch_column(by_hand.customers.filter(f"recipe = '{name}'").order("customer_id"), "average_precision")
        for name in ("lists.csv", "popular")
    )
    gains = [score - other for score, other in zip(scores, baseline_scores, strict=True)]
    margin = 1.96 * stdev(gains) / 2
    assert by_hand.to_dict()["recipes"]["lists.csv"]["against"]["popular"] == pytest.approx(
        {"difference": mean(gains), "low": mean(gains) - margin, "high": mean(gains) + margin}
    )


def test_revenue_and_variety_agree_with_values_worked_out_by_hand(by_hand):
    assert "revenue" not in repr(by_hand)
    write_csv("shop/articles.csv", "article_id,product,category", [("A", "p", "x"), ("B", "p", "x"), ("C", "", "y")])
    purchases = [("ann", "A", 1, 9, "2024-02-28"), ("ann", "A", 2, 5, "2024-03-02"), ("ann", "A", 1, 4, "2024-03-03")]
    purchases += [("ann", "C", 1, 7, "2024-03-08"), ("bob", "B", 1, 3, "2024-03-03"), ("bob", "C", 1, 6, "2024-03-03")]
    write_csv("shop/orders.csv", "customer_id,article_id,quantity,price,date", purchases)
    lists = write_csv("lists.csv", "customer_id,prediction", [("ann", "A B C"), ("bob", "A B")])
    evaluation = hmrec.Project("shop").score(lists, cutoff="2024-03-01", k=3)
    metrics = evaluation.to_dict()["recipes"]["lists.csv"]
    assert [metrics[key] for key in ("revenue", "products", "categories")] == [(14 + 3) / 2, 1.5, 1.5]
    assert metrics["revenue_against"]["popular"]["difference"] == pytest.approx(-6 / 2)
    assert "revenue of the hits" in repr(evaluation)


def test_backtest_scores_the_lists_that_a_build_at_its_cutoff_makes(shop, data):
    lists = shop.build(cutoff="2024-03-04").export("lists.csv")
    published = Path("build/recommendations.parquet").resolve()
    printed = run_cli_json(f"evaluate {data} --recipe repurchase --recipe popular --weeks 2")["recipes"]
    assert list(printed) == ["repurchase", "popular"]
    weeks = printed["repurchase"]["weeks"]
    assert [week["cutoff"] for week in weeks] == ["2024-02-26", "2024-03-04"]
    assert printed["repurchase"]["map"] == pytest.approx(mean(week["map"] for week in weeks))
    assert "it beats best sellers" in printed["repurchase"]["verdict"]
    assert Path("build/recommendations.parquet").resolve() == published

    scored = run_cli_json(f"score {lists} {data} --cutoff 2024-03-04")["recipes"]["lists.csv"]
    assert (scored["map"], scored["buyers"]) == (pytest.approx(weeks[1]["map"]), weeks[1]["buyers"])


def test_variants_are_compared_with_the_first_and_rules_with_none(shop):
    evaluation = shop.evaluate(vary={"popular.days": [1, 15]}, rules={"where": "category != 'tea'"})
    first, second = "repurchase popular.days=1", "repurchase popular.days=15"
    assert evaluation.map[first] != evaluation.map[second]
    assert evaluation.map[f"{second} without rules"] == pytest.approx(shop.evaluate().map["repurchase"])
    assert "loses to the same recipe without rules" in evaluation.verdicts[1]
    assert first in evaluation.verdicts[1]


def test_backtest_of_the_ranker_shows_its_sources_and_features_or_that_it_fell_back(data, warm_cache):
    command = f"evaluate {data} " + " ".join(f"--set {key}={value}" for key, value in flatten_keys(FAST_SETTINGS))
    shown = run_cli(command).stdout
    for words in ("it beats best sellers", "first-time purchases", "bought_before", "share of the gain"):
        assert words in shown
    assert "own_purchases" in run_cli(f"{command} --set ranker.min_hits=1000000").stderr


@pytest.mark.parametrize(
    ("options", "status", "message"),
    [
        ("--vary k=3,4", 2, "k cannot be varied"),
        ("--vary popular.dys=3", 2, "Did you mean 'popular.days'?"),
        ("--vary popular.days", 2, "takes NAME=VALUE"),
        ("--weeks 0", 2, "weeks must be from 1"),
        ("--recipe itmcf", 2, "Did you mean 'itemcf'?"),
        ("--cutoff 2020-01-01", 1, "no purchase before the cut-off"),
        ("--cutoff 2030-01-01", 1, "No customer buys in the 7 days from 2030-01-01"),
    ],
)
def test_backtest_that_cannot_run_reports_the_cause(data, options, status, message, warm_cache):
    assert message in run_cli(f"evaluate {data} --recipe popular {options}", status).stderr
