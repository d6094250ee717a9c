"""`hmrec query` and `Project.sql` on a model's text: against the last build, and on the source."""

import shutil
from collections import Counter
from pathlib import Path

import pytest
from shops import LOG, fetch_column, run_cli, run_cli_json, write_model

import hmrec
from hmrec.schema import SQL_DIRECTORY
from hmrec.store import model_query

SALES_COUNTS = "select article, count(*) as sale_count from {{ ref('sales') }} group by all order by 2 desc, 1"


@pytest.fixture
def ranker_project(built):
    """A project with no source whose last build is the shared ranker build."""
    return hmrec.Project(out=built.out, config="")


def test_model_text_returns_real_ids_in_its_own_order(ranker_project):
    rows = ranker_project.sql(SALES_COUNTS).fetchall()
    assert dict(rows) == Counter(article for _, article, _ in LOG)
    assert [count for _, count in rows] == sorted(dict(rows).values(), reverse=True)


def test_built_in_file_returns_the_published_rows(built):
    rows = run_cli_json(f"query --file {SQL_DIRECTORY}/history/popularity.sql --out {built.out}")
    assert {row["article_id"]: float(row["popularity"]) for row in rows} == pytest.approx(
        {article: float(value) for article, value in built.sql("from popularity").fetchall()}
    )


def test_per_customer_model_is_gathered_for_everybody(ranker_project, built, monkeypatch):
    monkeypatch.setattr(model_query, "CUSTOMERS_PER_REPLAY", 100)
    scores = ranker_project.sql("select customer, article, score from {{ ref('ranker_scores') }}").fetchall()
    best = built.sql("select customer_id, article_id, score from recommendations where rank = 1").fetchall()
    by_pair = {(customer, article): score for customer, article, score in scores}
    assert len(by_pair) == len(scores)
    assert [by_pair[customer, article] for customer, article, _ in best] == pytest.approx([row[2] for row in best])


def test_braces_in_text_and_parameters_are_not_rendered(ranker_project):
    assert ranker_project.sql("select '{{ k }}', ? -- {% if", [5]).fetchall() == [("{{ k }}", 5)]
    assert ranker_project.sql("select {{ k }} + ? from {{ ref('log_span') }}", [1]).fetchall() == [(13,)]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("from {{ ref('histry') }}", "not a model. Did you mean 'history'?"),
        ("select {% if %}", "the query, line 1"),
        ("select custmer from {{ ref('sales') }}", "custmer"),
        (Path("missing.sql"), "missing.sql cannot be read"),
    ],
)
def test_invalid_query_is_explained(ranker_project, query, expected):
    with pytest.raises(hmrec.HmrecError) as raised:
        ranker_project.sql(query)
    assert expected in str(raised.value)


def test_query_without_a_build_runs_on_the_source_and_publishes_nothing(data):
    project = hmrec.Project(data, recipe="repurchase")
    assert dict(project.sql(SALES_COUNTS).fetchall()) == Counter(article for _, article, _ in LOG)
    assert project.sql("select count(*) from sales").fetchall() == [(len(LOG),)]
    counts = "select count(*), (select count(*) from {{ ref('customers') }}) from {{ ref('customer_history') }}"
    assert project.sql(counts, shards=3).fetchall() == [(len(LOG), 161)]
    Path("counts.sql").write_text(SALES_COUNTS)
    run_cli(f"query --file counts.sql {data} --to counts.csv")
    assert Path("counts.csv").read_text("utf-8-sig").startswith("article_id,sale_count")
    assert [path.name for path in Path("build").iterdir()] == [".hmrec"]
    assert "no finished build" in run_cli("recommend", status=1).stderr


def test_query_uses_the_build_unless_it_needs_more(data):
    shutil.copytree(data, "data")
    run_cli("build data --recipe popular")
    published = hmrec.Result().directory
    write_model("sale_counts.sql", SALES_COUNTS)
    project = hmrec.Project()
    assert sum(fetch_column(project.sql("from {{ ref('sale_counts') }}"), "sale_count")) == len(LOG)
    popularity = "select sum(popularity) from {{ ref('popularity') }}"
    assert project.sql(popularity, popular={"days": 1}).fetchall() == [(sum(row[2] == LOG[-1][2] for row in LOG),)]
    shutil.rmtree("data")
    assert sum(fetch_column(project.sql(SALES_COUNTS), "sale_count")) == len(LOG)
    assert hmrec.Result().directory == published


def test_customer_vectors_can_be_queried(ranker_project):
    rows = ranker_project.sql("from {{ ref('customer_vectors') }}")
    assert {"c001", "c002"} <= set(fetch_column(rows, "customer_id"))
