"""Python models of the user's: found without being run, cached by their code, and checked like SQL."""

from pathlib import Path

import pytest
from shops import ARTICLES, collect_lists, fetch_column, list_computed_nodes, run_cli, run_cli_json, write_model

import hmrec

NEWEST = """
from pathlib import Path

import hmrec
import pyarrow as pa
import pyarrow.compute as pc

Path("it ran").mkdir(exist_ok=True)


@hmrec.step
def newest(customer_history, *, vars):
    \"\"\"The customer's own articles, by their latest purchase.\"\"\"
    ages = customer_history.group_by(["customer", "article"]).aggregate([("age", "min")])
    score = pc.multiply(ages["age_min"], vars.get("sign", -1))
    return pa.table({"customer": ages["customer"], "article": ages["article"], "score": score})
"""
IN_SQL = "select customer, article, -min(age) as score from {{ ref('customer_history') }} group by all"


def test_python_recipe_matches_equivalent_sql(shop):
    write_model("recipes/mine.py", NEWEST)
    write_model("recipes/twin.sql", IN_SQL)
    assert collect_lists(shop.build(recipe="newest", shards=3)) == collect_lists(shop.build(recipe="twin"))
    scores = shop.evaluate(["newest", "twin"]).map
    assert scores["newest"] == scores["twin"] > 0


def test_step_is_cached_by_source_and_settings(shop):
    write_model("recipes/mine.py", NEWEST)
    lists = collect_lists(shop.build(recipe="newest"))
    shop.build(recipe="newest", k=5)
    assert "newest" not in list_computed_nodes()
    flipped = collect_lists(shop.build(recipe="newest", vars={"sign": 1}))
    write_model("recipes/mine.py", NEWEST.replace("-1", "1"))
    assert collect_lists(shop.build(recipe="newest")) == flipped != lists


def test_read_commands_do_not_run_steps(shop, data):
    write_model("recipes/mine.py", NEWEST)
    first = collect_lists(shop.build(recipe="newest"))["c001"][0]
    Path("it ran").rmdir()
    (node,) = run_cli_json(f"ls {data} -s newest")
    assert (node["language"], node["parents"]) == ("python", ["customer_history"])
    assert run_cli_json("explain c001")["articles"][0]["article_id"] == first
    for command in (
        "recommend c001",
        "similar a01",
        "show newest",
        "export a.csv",
        "report --projection pca",
    ):
        run_cli(command)
    assert not Path("it ran").exists()


def test_basket_runs_only_unchanged_step(shop):
    write_model("recipes/mine.py", NEWEST)
    result = shop.build(recipe="newest")
    assert fetch_column(result.recommend(basket=["a59"]), "article_id")[0] == "a59"
    write_model("recipes/mine.py", NEWEST + "# changed")
    with pytest.raises(hmrec.HmrecError, match=r"mine\.py as it was"):
        result.recommend(basket=["a59"])


def test_step_as_candidate_source_and_feature(shop):
    write_model(
        "candidates/dear.py",
        "import hmrec\n@hmrec.step(key='article', places=6)\ndef dear(catalogue):\n"
        "    return catalogue.select(['article', 'margin']).rename_columns(['article', 'score'])",
    )
    write_model(
        "features/codes.py",
        "from hmrec import step\n@step\ndef codes(shortlist):\n"
        "    return shortlist.select(['customer', 'article']).append_column('code', shortlist['article'])",
    )
    result = shop.build(recipe="ranker")
    assert "code" in fetch_column(result.sql("from feature_gain"), "feature")
    proposed = fetch_column(result.show("candidates", "c001").filter("dear_rank is not null"), "article_id")
    assert [ARTICLES[article]["margin"] for article in proposed] == [9] * 6
    assert result.explain("c001").articles[0].features


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("@hmrec.step\ndef mine(purchases): ...", "reads past the cut-off through ref('purchases')"),
        ("@hmrec.step\ndef mine(ground_truth): ...", "reads past the cut-off"),
        ("@hmrec.step\ndef mine(histry): ...", "Did you mean 'history'?"),
        ("@hmrec.step\ndef mine(history, *, seeed): ...", "Did you mean 'seed'?"),
        ("@hmrec.step(key=KEY)\ndef mine(history): ...", "written out as constants"),
        ("@hmrec.step\ndef mine(history:", "mine.py, line 3"),
        ("@hmrec.step\ndef mine(history):\n    return 1 / 0", "mine.py, line 4: ZeroDivisionError"),
        ("@hmrec.step\ndef mine(history): ...", "must return an Arrow table"),
        ("@hmrec.step\ndef mine(history): return history", "mine.py must have a column score"),
    ],
)
def test_step_error_names_file(data, code, message):
    write_model("recipes/mine.py", f"import hmrec\n{code}")
    assert message in run_cli(f"build {data} --recipe mine", status=1).stderr


def test_python_file_without_step_gives_notice(shop):
    write_model("features/mine.py", "def mine(history): ...")
    assert "no function under @hmrec.step" in shop.build().run["notices"][0]


def test_fixed_size_array_type_is_preserved(shop):
    write_model("embedded.sql", "select article, [1, article]::float[2] as vector from {{ ref('articles') }}")
    write_model("kinds.sql", "select distinct typeof(vector) as kind from {{ ref('embedded') }}")
    write_model("own_kinds.sql", "select distinct typeof(vector) as kind from {{ ref('itemcf_vectors') }}")
    result = shop.build(itemcf={"dimensions": 64})
    assert result.sql("from kinds union all from own_kinds").fetchall() == [("FLOAT[2]",), ("FLOAT[64]",)]
