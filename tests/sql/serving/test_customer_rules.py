"""The rules about customers, boosts and ranks in whole builds of the small shop."""

import csv
from collections import defaultdict
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from shops import ARTICLES, CUSTOMERS, FAST_SETTINGS, LOG, collect_lists, fetch_column, run_cli, write_csv

import hmrec

K = 4
RULES = {
    "within_bought": "category",
    "bought_by": "product",
    "exclude_bought": 10,
    "where": "colour != 'red' or customer.age < 40",
    "promote": {"blue": {"where": "colour = 'blue' and customer.consent = 'yes'", "ranks": [2]}},
}


def get_values(articles, name):
    return {ARTICLES[article][name] for article in articles}


@pytest.fixture(scope="module", params=["popular", "itemcf", "product2vec", "ranker"])
def result(request, data, tmp_path_factory):
    project = hmrec.Project(data, tmp_path_factory.mktemp("out"), config="", recipe=request.param, **FAST_SETTINGS)
    with project.build(k=K, rules=RULES) as result:
        yield result


def test_lists_keep_the_rules_and_stay_full_and_personal(result):
    bought, recent = defaultdict(set), defaultdict(set)
    for customer, article, day in LOG:
        bought[customer].add(article)
        if (LOG[-1][2] - day).days < 10:
            recent[customer].add(article)
    lists, expected_promoted = collect_lists(result), []
    for customer, attributes in CUSTOMERS.items():
        allowed = {
            article
            for article, row in ARTICLES.items()
            if row["category"] in get_values(bought[customer] or ARTICLES, "category")
            and row["product"] not in get_values(recent[customer], "product")
            and (row["colour"] != "red" or attributes["age"] < 40)
        }
        assert set(lists[customer]) <= allowed
        assert len(lists[customer]) == min(K, len(allowed))
        if attributes["consent"] == "yes":
            expected_promoted.append(customer)
    promoted = result.sql("select customer_id, rank, article_id from recommendations where source = 'blue'").fetchall()
    assert sorted(row[0] for row in promoted) == expected_promoted
    assert {(rank, ARTICLES[article]["colour"]) for _, rank, article in promoted} == {(2, "blue")}
    query = "from recommendations semi join history using (customer_id) where source = 'refill'"
    assert len(result.sql(query)) < 0.02 * K * len(CUSTOMERS)


def test_basket_counts_as_purchases(result):
    articles = fetch_column(result.recommend(basket=["a01"]), "article_id")
    assert len(articles) == K
    assert get_values(articles, "category") == {"tea"}
    assert "p00" not in get_values(articles, "product")


@pytest.mark.parametrize("lists", ["similar", "together"])
def test_related_lists_leave_out_the_given_product(result, lists):
    exported = defaultdict(list)
    with result.export("lists.csv", lists=lists).open() as file:
        for row in csv.DictReader(file):
            exported[row["article_id"]].append(row["related_id"])
    assert exported["a01"] == fetch_column(getattr(result, lists)("a01"), "article_id")
    for article, row in ARTICLES.items():
        assert len(exported[article]) == K
        assert row["product"] not in get_values(exported[article], "product")


def test_explain_names_each_rule():
    articles = [("a", "p", "tea", 1), ("b", "p", "tea", 1), ("c", "q", "toys", 1), ("d", "r", "tea", 9)]
    articles += [("e", "s", "tea", 2), ("f", "t", "tea", 1)]
    write_csv("shop/articles.csv", "article_id,product,category,margin", articles)
    write_csv("shop/customers.csv", "customer_id,budget", [("ann", 5), ("bob", 10)])
    purchases = [("ann", "a", "2024-01-30"), ("ann", "e", "2024-01-01"), ("bob", "c", "2024-01-30")]
    write_csv("shop/orders.csv", "customer_id,article_id,date", purchases)
    rules = {"within_bought": "category", "bought_by": "product", "exclude_bought": 7, "refill": False}
    rules |= {"where": "margin < customer.budget", "boost": "margin"}
    with hmrec.Project("shop", recipe="own_purchases", rules=rules).build() as result:
        assert collect_lists(result) == {"ann": ["e"]}
        summaries = {article: result.explain("ann", article).articles[0].summary for article in "abcdef"}
        assert summaries.pop("e").startswith(f"rank 1, score {2 / 30**0.5:.4g} after rules.boost")
        assert summaries == {
            "a": "not on the list: rules.exclude_bought removed it.",
            "b": "not on the list: rules.exclude_bought with rules.bought_by removed it.",
            "c": "not on the list: rules.within_bought removed it.",
            "d": "not on the list: rules.where removed it.",
            "f": "not on the list: it was never a candidate, as own_purchases did not propose it.",
        }
        assert result.recommend("bob").fetchall() == []


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ("where=customer.concent = 'yes'", "there is no column customer.concent. Did you mean 'consent'?"),
        ("where=customer.segmnt = 'a'", "The customers' columns are age, consent."),
        ("within_bought=categry", "rules.within_bought: there is no such column. Did you mean 'category'?"),
        ("bought_by=article_id", "rules.bought_by: each article has its own value."),
        ("boost=margn", "rules.boost (margn): Binder Error"),
        ("boost=name", "rules.boost (name)"),
        ("boost=customer.age", "cannot name customer.COLUMN"),
        ("promote.a.where=true|promote.a.ranks=13", "rules.promote.a.ranks has the rank 13, but k is 12."),
        ("promote.a.where=true|promote.a.ranks=1,2|promote.a.count=1", "count is 1, but"),
        ("promote.a.where=true|promote.a.ranks=1|promote.b.where=true|promote.b.ranks=1", "more than one"),
    ],
)
def test_invalid_rule_is_refused_with_its_cause(data, settings, message):
    options = " ".join(f'--set "rules.{setting}"' for setting in settings.split("|"))
    assert message in run_cli(f"build {data} {options}", status=2).stderr


def test_customer_column_needs_a_customers_file(data):
    completed = run_cli(f'build {data}/orders.csv --set "rules.where=customer.age > 17"', status=2)
    assert "there is no customers file" in completed.stderr


def test_too_many_combinations_are_refused():
    write_csv("shop/articles.csv", "article_id,margin", [(f"a{number}", number) for number in range(8000)])
    write_csv("shop/customers.csv", "customer_id,budget", [(f"c{number}", number) for number in range(8000)])
    write_csv(
        "shop/orders.csv", "customer_id,article_id,date", [("c1", "a1", "2024-01-01"), ("c2", "a2", "2024-01-02")]
    )
    with pytest.raises(hmrec.HmrecError, match="over 50,000,000 combinations"):
        hmrec.Project("shop", recipe="popular", rules={"where": "margin < customer.budget"}).build()


def test_cap_counts_each_value_of_a_list_column():
    Path("shop").mkdir()
    tags = [["Sale", "Gift"], ["Gift"], ["New"], ["Eco", "Sale"], []]
    pq.write_table(pa.table({"article_id": list("abcde"), "tags": tags}), "shop/articles.parquet")
    purchases = [("ann", article, f"2024-01-{9 - index:02}") for index, article in enumerate("abcde")]
    write_csv("shop/orders.csv", "customer_id,article_id,date", purchases)
    with hmrec.Project("shop", recipe="own_purchases", rules={"max_per": {"tags": 1}}).build() as result:
        assert collect_lists(result) == {"ann": list("ace")}


def test_without_refill_a_build_may_have_no_list(data, warm_cache):
    rules = {"refill": False, "exclude_bought": True}
    with hmrec.Project(data, recipe="own_purchases", rules=rules).build() as result:
        assert collect_lists(result) == {}
        assert len(result.export("lists.csv").read_text().splitlines()) == 1
