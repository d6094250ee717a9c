"""Tiny and degenerate shops get sensible lists or a clear message."""

import subprocess
import sys
from datetime import timedelta
from pathlib import Path

import duckdb
import pytest
from cases import mark_slow_after
from shops import CUTOFF, Row, collect_lists, create_project, generate_log, run_hmrec, write_log

import hmrec

SHOPS = {
    "one row": [Row("x", "a", 1)],
    "one customer": [row._replace(customer="x") for row in generate_log(rows=300)],
    "one day": generate_log(rows=300, ages=[1]),
    "fewer than k articles": generate_log(rows=300, articles=4),
    "no article bought twice": [Row(f"c{index % 20}", f"a{index}", 1 + index % 50) for index in range(200)],
    "closed for a year": generate_log(rows=300, ages=range(400, 450)),
}


@pytest.mark.parametrize("shop_name", mark_slow_after(2, SHOPS))
def test_every_trained_recipe_fills_every_list(shop_name):
    """With too little to train on, the ranker, itemcf and product2vec fall back on the other recipes' SQL."""
    log = SHOPS[shop_name]
    write_log(log)
    articles = {row.article for row in log}
    result = create_project().build(cutoff=CUTOFF, lists={name: {"recipe": name} for name in ("itemcf", "product2vec")})
    for recipe in (None, "itemcf", "product2vec"):
        lists = collect_lists(result.open_list(recipe))
        assert set(lists) == {row.customer for row in log}, recipe
        assert {len(ids) for ids in lists.values()} == {min(12, len(articles))}, recipe
        assert all(len(set(ids) & articles) == len(ids) for ids in lists.values()), recipe


@pytest.mark.slow
def test_command_builds_two_rows_with_no_option():
    write_log([Row("x", "a", 1), Row("y", "b", 2)])
    completed = run_hmrec("build", "log.csv")
    assert completed.returncode == 0 and "fewer than 12 articles" in completed.stderr


def test_guest_purchases_make_the_cold_start_list():
    write_log([Row("x", "a", 1), Row("", "b", 1), Row("", "b", 2)])
    with create_project().build() as result:
        assert result.recommend().select("article_id").fetchall() == [("b",), ("a",)]


@pytest.mark.parametrize(
    ("log", "settings", "message"),
    [
        ([], {}, "no purchases|no rows"),
        (generate_log(), {"cutoff": CUTOFF - timedelta(500)}, "no purchase before the cut-off"),
        (generate_log(), {"recipe": "popular", "rules": {"where": "false"}}, "no article is eligible"),
    ],
)
def test_log_without_usable_purchases_is_reported(log, settings, message):
    write_log(log)
    with pytest.raises(hmrec.HmrecError, match=message):
        create_project().build(**settings)
    assert [path.name for path in Path("build").iterdir()] == [".hmrec"]


def test_one_day_cannot_be_backtested():
    write_log(SHOPS["one day"])
    with pytest.raises(hmrec.HmrecError, match="2020-09"):
        create_project().evaluate()


EVERY_RECIPE = """
import resource, sys
from shops import build_lists
for recipe in ("own_purchases", "itemcf", "product2vec", "ranker"):
    lists = build_lists("log.parquet", recipe=recipe, memory_limit="2GB", itemcf={"epochs": 1})
    assert len(set(lists["whale"])) == 12, recipe
print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024))
"""


@pytest.mark.slow
def test_one_account_with_a_million_rows(monkeypatch):
    """Anything quadratic in its rows, or in its 50,000 articles, would run out of memory or time."""
    write_log(generate_log())
    with duckdb.connect() as connection:
        connection.execute(
            "copy (from 'log.csv' union all select 'whale', 'a' || hash(range) % 50000, "
            "date '2020-09-22' - (range % 90)::integer from range(1000000)) to 'log.parquet'"
        )
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parents[1]))
    completed = subprocess.run([sys.executable, "-c", EVERY_RECIPE], capture_output=True, text=True, timeout=600)
    assert completed.returncode == 0, completed.stderr
    assert int(completed.stdout) < 2e9
