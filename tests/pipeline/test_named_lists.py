"""`[lists.NAME]`: further lists, published and rolled back with the main one."""

import csv
import tomllib
from pathlib import Path

import duckdb
import pytest
from shops import ARTICLES, FAST_SETTINGS, collect_lists, fetch_column, run_cli, run_cli_json, write_csv

import hmrec

CONFIG = """
recipe = "popular"
k = 4
rules.deny = "recalled.csv"
rules.exclude_bought = true

[lists.tea]
recipe = "repurchase"
k = 3
rules.where = "category = 'tea'"
rules.exclude_bought = false
"""


@pytest.fixture(scope="module")
def project_directory(data, tmp_path_factory):
    directory = tmp_path_factory.mktemp("named_lists")
    write_csv(directory / "recalled.csv", "article_id", [["a00"]])
    (directory / "hmrec.toml").write_text(CONFIG)
    hmrec.Project(data, config=directory / "hmrec.toml").build().close()
    return directory


@pytest.fixture
def result(project_directory, monkeypatch):
    monkeypatch.chdir(project_directory)
    with hmrec.Result() as result:
        yield result


def test_named_list_equals_a_build_with_the_merged_settings(result, data, tmp_path):
    rules = {"deny": "recalled.csv", "where": "category = 'tea'"}
    expected = collect_lists(hmrec.Project(data, tmp_path, config="").build(recipe="repurchase", k=3, rules=rules))
    assert collect_lists(result.open_list("tea")) == expected
    assert {ARTICLES[article]["category"] for articles in expected.values() for article in articles} == {"tea"}
    assert {len(articles) for articles in collect_lists(result).values()} == {4}
    assert len(duckdb.read_parquet("build/recommendations.tea.parquet")) == 3 * len(expected)
    assert "List tea: 160 customers, up to 3 articles each by repurchase" in repr(result)


def test_commands_answer_for_the_named_list(result, tmp_path):
    expected = fetch_column(result.recommend("c000", list="tea"), "article_id")
    assert len(expected) == 3
    assert [row["article_id"] for row in run_cli_json("recommend c000 --list tea")] == expected
    assert [row["article_id"] for row in run_cli_json("explain c000 --list tea")["articles"]] == expected
    assert "rules.where removed it" in str(result.explain("c000", "a59", list="tea"))
    assert fetch_column(result.recommend(basket=["a03"], list="tea"), "article_id")[0] == "a03"
    assert run_cli_json("query 'select max(rank) as k from recommendations' --list tea") == [{"k": 3}]
    run_cli(f"export {tmp_path}/tea.csv --list tea --format long --with category")
    rows = list(csv.DictReader((tmp_path / "tea.csv").open(encoding="utf-8-sig")))
    assert [row["article_id"] for row in rows if row["customer_id"] == "c000"] == expected
    assert "Its named lists are tea" in run_cli("recommend c000 --list coffee", status=2).stderr


def test_named_list_does_not_copy_the_log(result):
    catalog = result.open_list("tea").sql("select table_name from duckdb_tables() where database_name = 'hmrec'")
    assert "recommendations" in fetch_column(catalog, "table_name")
    assert "purchases" not in fetch_column(catalog, "table_name")


def test_lists_are_published_and_rolled_back_together(data, warm_cache):
    project = hmrec.Project(data, recipe="popular")
    project.build(lists={"short": {"k": 2}}).close()
    assert project.build(lists={"short": {"k": 2}}).run["unchanged"]
    with pytest.raises(hmrec.HmrecError, match=r"lists\.empty: "):
        project.build(k=5, lists={"empty": {"rules": {"where": "false"}}})
    project.build(lists={"long": {"k": 20}}).close()
    assert sorted(path.name for path in Path("build").glob("*.*.parquet")) == ["recommendations.long.parquet"]
    with project.rollback() as result:
        assert (len(result.recommend("c001")), len(result.recommend("c001", list="short"))) == (12, 2)
    assert sorted(path.name for path in Path("build").glob("*.*.parquet")) == ["recommendations.short.parquet"]


def test_lists_share_one_training(data):
    lists = {"toys": {"k": 14, "rules": {"where": "category = 'toys'", "max_per": {"colour": 5}}}}
    result = hmrec.Project(data, **FAST_SETTINGS).build(lists=lists)
    trained = [node["cutoff"] for node in result.run["nodes"] if node["name"] == "ranker_trees"]
    assert len(trained) == 1
    assert {ARTICLES[article]["category"] for article in collect_lists(result.open_list("toys"))["c001"]} == {"toys"}


@pytest.mark.parametrize(
    ("assignment", "expected"),
    [
        ("lists.a.horizon=3", "only its own recipe, k and rules"),
        ("lists.a.k=0", "lists.a: The setting k must be"),
        ("lists.a.rules.wher=x", "Did you mean 'rules.where'?"),
        ("lists.a/b.k=3", "A list's name must be"),
        ("lists.a.recipe=poplar", "lists.a: There is no recipe 'poplar'"),
    ],
)
def test_invalid_list_setting_is_refused(data, assignment, expected):
    assert expected in run_cli(f"build {data} --recipe popular --set {assignment}", status=2).stderr


def test_init_writes_named_lists(data):
    run_cli(f"init {data} --set lists.mail.k=3 --set lists.mail.rules.max_per.colour=1")
    assert tomllib.loads(Path("hmrec.toml").read_text())["lists"] == {
        "mail": {"k": 3, "rules": {"max_per": {"colour": 1}}}
    }
