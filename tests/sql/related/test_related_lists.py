"""`similar` and `together`, on a shop in which each kettle is bought with its own filter."""

import csv
import random

import pytest
from shops import FAST_SETTINGS, fetch_column, run_cli_json, write_csv

import hmrec

KINDS = ("kettle", "filter", "mug")


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    """Only guests buy kettle 0. Nobody buys a number 7. A customer keeps to even or odd numbers, which look alike."""
    draw, directory, lines = random.Random(0), tmp_path_factory.mktemp("kitchen"), []
    for order in range(1500):
        number, day = draw.randrange(7), f"2024-0{draw.randint(1, 2)}-{draw.randint(1, 28):02}"
        articles = [f"kettle{number}", f"filter{number}"] if order % 2 else [f"mug{number}"]
        customer = f"c{2 * draw.randrange(150) + number % 2}" if number else ""
        lines += [(customer, article, day, order) for article in articles]
    write_csv(directory / "orders.csv", "customer_id,article_id,date,order_id", lines)
    articles = [
        (f"{kind}{number}", kind, [round(draw.gauss((-1) ** number, 0.1), 3) for _ in range(8)])
        for kind in KINDS
        for number in range(8)
    ]
    write_csv(directory / "articles.csv", "article_id,category,picture", articles)
    return hmrec.Project(
        directory,
        tmp_path_factory.mktemp("out"),
        config="",
        k=4,
        rules={"where": "article_id != 'mug2'"},
        **FAST_SETTINGS,
    )


@pytest.fixture(scope="module")
def result(shop):
    return shop.build()


def list_ids(relation):
    return fetch_column(relation, "article_id")


def test_article_goes_with_what_shares_its_orders_guests_too(result):
    assert [list_ids(result.together(f"kettle{number}"))[0] for number in range(7)] == [
        f"filter{index}" for index in range(7)
    ]


def test_cart_gets_what_goes_with_each_article_and_nothing_that_is_in_it(result):
    cart = ["kettle1", "kettle3", "filter3"]
    listed = list_ids(result.together(cart, 30))
    assert listed[0] == "filter1"
    assert len(listed) == 24 - 3 - 1 and not {*cart, "mug2"} & {*listed}


def test_unsold_article_is_like_those_of_its_category_with_a_like_picture(result):
    for kind in KINDS:
        assert set(list_ids(result.similar(f"{kind}7", 3))) == {f"{kind}{number}" for number in (1, 3, 5)}
    assert len(list_ids(result.together("kettle7"))) == 4


@pytest.mark.parametrize(
    ("lists", "macro"), [("similar", "neighbours('kettle1', n := 4)"), ("together", "together(['kettle1'], n := 4)")]
)
def test_export_the_command_and_the_macro_agree(result, lists, macro):
    with result.export("lists.csv", lists=lists).open() as file:
        rows = list(csv.DictReader(file))
    requested = getattr(result, lists)
    assert len(rows) == 24 * 4
    for article in ("kettle1", "mug2", "filter7"):
        assert [row["related_id"] for row in rows if row["article_id"] == article] == list_ids(requested(article))
    assert list_ids(result.sql(f"from {macro}")) == list_ids(requested("kettle1"))
    assert [row["article_id"] for row in run_cli_json(f"{lists} kettle1 --out {result.out}")] == list_ids(
        requested("kettle1")
    )


def test_backtest_of_together_finds_the_other_article(shop):
    evaluation = shop.evaluate(lists="together")
    (tested,) = evaluation.to_dict()["recipes"].values()
    assert tested["map"] > 0.9
    assert min(baseline["map"] for baseline in evaluation.to_dict()["baselines"].values()) < 0.5


def test_lists_without_vectors_keep_a_cap_and_skip_a_reseller():
    variants = [(f"v{product}.{size}", product, product % 5) for product in range(120) for size in range(10)]
    write_csv("shop/articles.csv", "article_id,product,category", variants)
    sales = [("reseller", article, "2024-01-01") for article, *_ in variants[:1001]]
    sales += [("ann", "v0.0", "2024-01-02"), ("ann", "v7.3", "2024-01-02")]
    write_csv("shop/orders.csv", "customer_id,article_id,date", sales)
    rules = {"max_per": {"product": 1, "category": 2}, "bought_by": "product"}
    with hmrec.Project("shop", recipe="popular", k=4, rules=rules).build() as result:
        assert list_ids(result.similar("v0.0")) == ["v7.3", "v5.0", "v10.0", "v1.0"]
        with result.export("lists.csv", lists="similar").open() as file:
            rows = list(csv.DictReader(file))
    assert len(rows) == 4 * len(variants)
    assert [row["related_id"] for row in rows if row["article_id"] == "v0.0"] == ["v7.3", "v5.0", "v10.0", "v1.0"]
