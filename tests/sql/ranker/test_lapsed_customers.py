"""A large shop's lapsed customers, who get the two-tower model's list. A `breadth` under 1 makes any shop large."""

from unittest.mock import Mock

import pytest
from shops import FAST_SETTINGS, collect_lists, write_model

import hmrec
from hmrec.learn import tree_scorer

SETTINGS = FAST_SETTINGS | {"ranker.breadth": 0.9, "ranker.lapsed_days": 7}


@pytest.fixture(scope="module")
def directory(tmp_path_factory):
    return tmp_path_factory.mktemp("lapsed")


@pytest.fixture(scope="module")
def result(data, directory):
    with hmrec.Project(data, directory, config="", **SETTINGS).build() as result:
        yield result


@pytest.fixture(scope="module")
def lapsed_customer(result):
    query = "select customer_id from history group by all having min(age) > 7 order by all limit 1"
    return result.sql(query).fetchall()[0][0]


def test_lapsed_customer_gets_a_full_list_without_candidates(result, lapsed_customer):
    assert result.show("candidates", [lapsed_customer]).fetchall() == []
    reasons = result.explain(lapsed_customer).articles
    assert [reason.article_id for reason in reasons] == collect_lists(result)[lapsed_customer]
    assert len(reasons) == 12 and all("has no recent purchase" in reason.summary for reason in reasons)


def test_basket_makes_a_lapsed_customer_recent(result, lapsed_customer, monkeypatch):
    monkeypatch.setattr(tree_scorer, "sum_leaves", sum_leaves := Mock(wraps=tree_scorer.sum_leaves))
    result.explain(lapsed_customer)
    sum_leaves.assert_not_called()
    rows = result.recommend(lapsed_customer, basket=["a10"]).project("article_id, score").fetchall()
    assert "a10" in dict(rows) and list(dict(rows)) != collect_lists(result)[lapsed_customer]
    sum_leaves.assert_called()


def test_rules_and_promotions_hold_for_lapsed_customers(data, directory, result, lapsed_customer):
    rules = {"exclude_bought": True, "promote": {"tea": {"where": "category = 'tea'", "count": 2}}}
    with hmrec.Project(data, directory, config="", rules=rules, **SETTINGS).build(shards=3) as ruled:
        articles = collect_lists(ruled)[lapsed_customer]
        bought = ruled.sql(f"select article_id from history where customer_id = '{lapsed_customer}'").fetchall()
        tea = ruled.sql("select article_id from catalogue where category = 'tea'").fetchall()
    assert len(set(articles)) == 12
    assert not {(article,) for article in articles} & set(bought)
    assert len({(article,) for article in articles} & set(tea)) >= 2


def test_user_source_proposes_for_lapsed_customers(data, directory, result, lapsed_customer):
    write_model("candidates/first.sql", "-- key: article\nselect article, -article as score from {{ ref('articles') }}")
    with hmrec.Project(data, directory, config="", **SETTINGS).build() as customized:
        assert customized.show("candidates", [lapsed_customer]).filter("first_rank = 1").fetchall()
