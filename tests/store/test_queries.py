"""recommend, similar, explain, audience and query."""

import subprocess
import sys
from datetime import timedelta
from pathlib import Path

import pytest
from shops import (
    ARTICLES,
    CUSTOMERS,
    LOG,
    collect_lists,
    fetch_column,
    get_preferred_category,
    run_cli,
    run_cli_json,
    write_csv,
    write_orders,
)

import hmrec


def test_customer_gets_the_stored_list_with_names(built):
    rows = run_cli_json(f"recommend c001 --out {built.out}")
    assert [row["article_id"] for row in rows] == collect_lists(built)["c001"]
    assert rows[0]["name"] == ARTICLES[rows[0]["article_id"]]["name"]
    assert rows[0]["name"] in run_cli(f"recommend c001 --out {built.out}").stdout


def test_unknown_customer_gets_the_cold_start_list_and_a_notice(built):
    completed = run_cli(f'recommend "o\'brien" --out {built.out}')
    assert "gets the cold-start list" in completed.stderr
    assert completed.stdout == run_cli(f"recommend --out {built.out}").stdout
    assert built.recommend(basket=[]).fetchall() == built.recommend().fetchall()


def test_baskets_and_neighbours_follow_the_planted_tastes(built):
    for command in ("recommend --basket a16,a17 a20", "similar a16"):
        rows = run_cli_json(f"{command} --out {built.out}")
        assert [row["rank"] for row in rows] == list(range(1, 13))
        assert {ARTICLES[row["article_id"]]["category"] for row in rows[:3]} == {"toys"}


def test_without_vectors_neighbours_are_those_with_the_same_buyers():
    pairs = [("ann", "A"), ("bob", "A"), ("ann", "B"), ("bob", "B"), ("bob", "C"), ("eve", "C"), ("eve", "D")]
    log = write_orders("log.csv", [(*pair, "2024-01-01") for pair in pairs])
    for recipe in ("popular", "itemcf"):
        similar = hmrec.Project(log).build(recipe=recipe).similar("A")
        assert similar.select("article_id, similarity").fetchall() == [("B", 1), ("C", 0.5)]


def test_ids_are_found_as_numbers_only_where_that_is_unambiguous():
    rows = [("17850.0", "0108"), ("07", "0109"), ("007", "a,b")]
    result = hmrec.Project(write_orders("log.csv", [(*row, "2024-01-01") for row in rows])).build(recipe="repurchase")
    assert result.recommend(17850).select("article_id, source").fetchall()[0] == ("0108", "repurchase")
    assert result.explain(17850, 108).articles[0].rank == 1
    assert (result.knows("07"), result.knows("7")) == (True, False)
    assert fetch_column(result.recommend(basket=["a,b"]), "article_id")[0] == "a,b"


def test_reading_a_list_loads_nothing_heavy(built):
    code = (
        "import sys; from hmrec.cli import main; main(sys.argv[1:], standalone_mode=False);"
        "print(sorted({'duckdb', 'jinja2', 'numba', 'pyarrow', 'xgboost', 'gensim'} & set(sys.modules)))"
    )
    for arguments, loaded in ((["--help"], "[]"), (["recommend", "c001", "--out", built.out], "['duckdb']")):
        completed = subprocess.run([sys.executable, "-c", code, *arguments], capture_output=True, text=True, check=True)
        assert completed.stdout.splitlines()[-1] == loaded


def test_explanation_has_the_stored_list_with_its_sources_purchases_and_features(built):
    reasons = run_cli_json(f"explain c001 --out {built.out}")["articles"]
    stored = built.recommend("c001").select("article_id, score").fetchall()
    assert [(entry["article_id"], entry["score"]) for entry in reasons] == stored
    owned = {article for customer, article, _ in LOG if customer == "c001"}
    for reason in reasons:
        assert reason["sources"] and reason["features"]
        assert {entry["article_id"] for entry in reason["purchases"]} <= owned
        bought_before = reason["article_id"] in owned
        assert ("bought_before" in [entry["source"] for entry in reason["sources"]]) == bought_before
        assert ("this article" in [entry["relation"] for entry in reason["purchases"]]) == bought_before
    assert "bought_before (rank 1)" in run_cli(f"explain c001 --out {built.out}").stdout


def test_explanation_gives_the_reason_for_a_missing_article(data, warm_cache):
    days = {"a00": 31, "a01": 30, "a03": 30, "a06": 29, "a09": 28, "a12": 27}
    log = [("ann", article, f"2024-01-{day}") for article, day in days.items()] + [("bob", "a20", "2024-01-01")]
    shop = hmrec.Project(write_orders("log.csv", log), articles=data / "articles.csv", k=2)
    result = shop.build(recipe="repurchase", rules={"where": "article_id != 'a03'", "max_per": {"product": 1}})
    reasons = {article: result.explain("ann", article).articles[0] for article in [*days, "a20"]}
    assert {article: reason.status for article, reason in reasons.items()} == {
        "a12": "listed", "a09": "listed", "a03": "removed_by_rule", "a20": "never_a_candidate",
        "a06": "ranked_lower", "a01": "ranked_lower", "a00": "ranked_lower",
    }  # fmt: skip
    assert "rules.where" in reasons["a03"].summary
    for recipe in ("own_purchases", "popular"):
        capped = shop.build(recipe=recipe, rules={"max_per": {"product": 1}})
        assert "rules.max_per" in capped.explain("ann", "a01").articles[0].summary
        assert capped.explain("ann", "a12").articles[0].status == "ranked_lower"
    fresh = shop.build(recipe="popular", rules={"exclude_bought": 1})
    assert "rules.exclude_bought" in fresh.explain("ann", "a00").articles[0].summary
    assert fresh.explain("bob", "a12").articles[0].status == "ranked_lower"


def test_audience_follows_the_planted_tastes_and_the_condition(built):
    rows = run_cli_json(f"audience a16 a17 -n 15 --where \"consent = 'yes'\" --out {built.out}")
    assert [row["rank"] for row in rows] == list(range(1, 16))
    assert [row["score"] for row in rows] == sorted((row["score"] for row in rows), reverse=True)
    assert {(get_preferred_category(row["customer_id"]), CUSTOMERS[row["customer_id"]]["consent"]) for row in rows} == {
        ("toys", "yes")
    }


def test_unsold_articles_audience_is_that_of_its_category(data, warm_cache):
    catalogue = [(key, row["category"]) for key, row in ARTICLES.items()] + [("new", "lamps")]
    articles = write_csv("articles.csv", "article_id,category", catalogue)
    result = hmrec.Project(data / "orders.csv", articles=articles).build(recipe="popular")
    assert set(map(get_preferred_category, fetch_column(result.audience("new", 15), "customer_id"))) == {"lamps"}
    with pytest.raises(hmrec.HmrecError, match="This build has no customers file"):
        result.audience("new", where="consent = 'yes'")


def test_customer_is_held_out_of_every_audience_or_of_none(built):
    def held(article, share):
        return set(fetch_column(built.audience(article, holdout=share).filter("is_holdout"), "customer_id"))

    assert held("a00", 0.25) == held("a40", 0.25) < held("a00", 0.5)
    assert 25 < len(held("a00", 0.25)) < 55
    assert held("a00", 0) == set()


def test_query_prints_strict_json_or_writes_a_file(built):
    query = "query \"select 'nan'::double as a, 1.5 as b, date '2024-01-02' as c\""
    assert run_cli_json(f"{query} --out {built.out}") == [{"a": None, "b": 1.5, "c": "2024-01-02"}]
    run_cli(f"{query} --out {built.out} --to rows.csv")
    assert Path("rows.csv").read_text() == "a,b,c\nnan,1.5,2024-01-02\n"


@pytest.mark.parametrize(
    ("command", "status", "message"),
    [
        ("similar nothing", 1, "no article 'nothing'"),
        ("similar a00 -n 0", 2, "n must be from 1"),
        ("recommend --basket a00,nothing", 1, "no article 'nothing'"),
        ("recommend c001 c002", 2, "Name one customer"),
        ("explain c001 a00,a01", 1, "no article 'a00,a01'"),
        ("audience a00 --holdout 10", 2, "holdout must be a share"),
        ("audience a00 --holdout some", 2, "--holdout takes a share"),
        ("audience a00 --where optin", 2, "columns are customer_id, age, segment, consent"),
        ("audience a00 --where 'consent = 1'", 2, "Conversion Error"),
        ("query 'from nothing'", 1, "nothing does not exist"),
        ("query 'delete from coded.purchases'", 1, "read-only"),
    ],
)
def test_invalid_query_reports_the_cause(built, command, status, message):
    assert message in run_cli(f"{command} --out {built.out}", status).stderr


def test_query_without_a_build_names_the_next_command():
    assert "Run `hmrec build` first" in run_cli("recommend c001", status=1).stderr


def test_shared_buyers_are_a_cosine_however_often_they_buy():
    pairs = [("ann", "A"), ("bob", "A"), *[("ann", "B"), ("bob", "B")] * 10, ("ann", "C"), ("eve", "C")]
    result = hmrec.Project(write_orders("log.csv", [(*pair, "2024-01-01") for pair in pairs])).build(recipe="popular")
    assert result.similar("A").select("article_id, similarity").fetchall() == [("B", 1), ("C", 0.5)]


def test_selection_raises_when_lists_are_requested(shop):
    selection = shop.build("popularity")
    for ask in (
        lambda: selection.recommend(basket=["a00"]),
        lambda: selection.explain("c001"),
        selection.report,
    ):
        with pytest.raises(hmrec.HmrecError, match="A selection has no lists"):
            ask()


def test_query_takes_parameters(built):
    query = "select article_id from recommendations where customer_id = ? and rank = ?"
    assert built.sql(query, ["c001", 1]).fetchall() == [(collect_lists(built)["c001"][0],)]
    assert built.sql("select $id", {"id": "o'brien"}).fetchall() == [("o'brien",)]


def test_rankers_rows_can_be_looked_at_with_real_ids(built):
    for node in ("candidates", "ranker_features"):
        rows = run_cli_json(f"show {node} --customer c001 --out {built.out}")
        assert {row["customer_id"] for row in rows} == {"c001"}
        assert set(collect_lists(built)["c001"]) <= {row["article_id"] for row in rows} <= set(ARTICLES)
    rows = run_cli_json(f"show training_rows --out {built.out}")
    assert len(rows) == built.sql("select rows from ranker_trees").fetchall()[0][0]
    ((horizon,),) = built.sql("select distinct horizon from training_periods").fetchall()
    bought = {
        (customer_id, article_id, str(day - timedelta(days_ago)))
        for customer_id, article_id, day in LOG
        for days_ago in range(horizon)
    }
    for row in rows:
        assert row["bought"] is ((row["customer_id"], row["article_id"], row["cutoff"]) in bought)
    assert "build --select log_lines" in run_cli(f"show log_lines --out {built.out}", status=2).stderr
