"""A stock DuckDB shell, on the built file and on a compiled script."""

import json
import re
import shutil
import subprocess
import sys
from collections import Counter
from datetime import date, timedelta

import pytest
from shops import LOG, fetch_column, run_cli, run_cli_json

DAY = date(2024, 2, 1)
OBVIOUS = re.compile(
    r"(customer|article)_id|(article_id|name)_\d+|name|time|(first_|last_)?day|price|quantity|channel"
    r"|rank|place|score|source|popularity|purchases|customers|articles|lines|label|feature|gain|mean|median"
    r"|least|most|file|reason"
)
USER_DEFINED = {"product_code", "colour", "margin", "consent"}


def run_shell(sql: str, *arguments: str) -> list[tuple]:
    command = [sys.executable, "-m", "duckdb_cli", "-json", "-bail", *arguments]
    completed = subprocess.run(command, input=sql + ";", capture_output=True, text=True, check=False)
    assert completed.returncode == 0, completed.stderr
    return [tuple(row.values()) for row in json.loads(completed.stdout)]


@pytest.fixture
def copy(built):
    return shutil.copy(built.out / "hmrec.duckdb", "elsewhere.db")


def test_popularity_at_another_date(copy):
    expected = Counter()
    for _, article, day in LOG:
        if 1 <= (DAY - day).days <= 15:
            expected[article] += 1 / (DAY - day).days
    rows = run_shell(f"select article_id, popularity from popularity_at('{DAY}')", copy)
    assert dict(rows) == pytest.approx(dict(expected))


def test_history_and_ground_truth_at_another_date(copy):
    rows = run_shell(f"select article_id from last_purchases_at('{DAY}', n := 3) where customer_id = 'c001'", copy)
    assert rows == [(article,) for customer_id, article, day in LOG if customer_id == "c001" and day < DAY][::-1][:3]
    rows = run_shell(f"select customer_id, article_id from ground_truth_at('{DAY}', days := 2)", copy)
    assert sorted(rows) == sorted({row[:2] for row in LOG if DAY <= row[2] < DAY + timedelta(days=2)})


def test_file_works_under_another_name(built, copy):
    attach = f"attach '{copy}' as other (read_only);"
    listed = built.recommend("c001").select("article_id").fetchall()
    assert (
        run_shell(f"{attach} select article_id from other.recommendations where customer_id = 'c001' order by rank")
        == listed
    )
    assert run_shell(f"{attach} use other; select article_id from recommend('c001')") == listed
    near = built.similar("a00", 3).select("article_id").fetchall()
    assert run_shell(f"{attach} use other; select article_id from neighbours('a00', n := 3)") == near


def test_shell_command_opens_the_build(built):
    command = [
        sys.executable,
        "-m",
        "hmrec",
        "shell",
        "--out",
        built.out,
        "-csv",
        "-c",
        "from recommend('c001')",
    ]
    lines = subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()
    assert [line.split(",")[1] for line in lines[1:]] == fetch_column(built.recommend("c001"), "article_id")


def test_every_view_can_be_read_and_shows_no_codes(built):
    views = built.sql("from duckdb_views() where database_name = 'hmrec' and schema_name = 'main'")
    names = fetch_column(views, "view_name")
    assert {"recommendations", "popularity", "history", "last_purchases"} <= set(names)
    for name in names:
        rows = built.sql(f"from {name} limit 1")
        rows.fetchall()  # raises if the view is broken
        assert {"customer", "article"}.isdisjoint(rows.columns), name


def test_everything_in_the_file_has_a_comment(built):
    for kind, name in (("tables", "table_name"), ("views", "view_name"), ("functions", "function_name")):
        bare = built.sql(f"from duckdb_{kind}() where database_name = 'hmrec' and coalesce(comment, '') not like '% %'")
        assert fetch_column(bare, name) == []
    bare = built.sql(
        "select table_name, column_name from duckdb_columns() "
        "where database_name = 'hmrec' and schema_name = 'main' and comment is null"
    )
    assert [row for row in bare.fetchall() if not OBVIOUS.fullmatch(row[1]) and row[1] not in USER_DEFINED] == []


@pytest.mark.parametrize("recipe", ["popular", "repurchase"])
def test_compiled_script_makes_the_builds_lists_from_the_raw_files(data, recipe, warm_cache):
    options = f"{data} --recipe {recipe} --set rules.max_per.product=1 --set \"rules.where=colour != 'red'\""
    script = run_cli(f"compile {options} --select +recommendations").stdout
    run_cli(f"build {options}")
    query = "select customer_id, rank, article_id, source from recommendations order by all"
    built = [tuple(row.values()) for row in run_cli_json(f"query '{query}'")]
    shutil.rmtree("build")
    assert run_shell(script + query) == built


def test_compiled_script_scores_a_period_as_a_backtest_does(data, warm_cache):
    options = f"{data} --recipe repurchase --cutoff 2024-03-04"
    script = run_cli(f"compile {options} --select customer_metrics").stdout
    ((mean,),) = run_shell(f"{script} select avg(average_precision) from customer_metrics")
    assert mean == pytest.approx(run_cli_json(f"evaluate {options}")["recipes"]["repurchase"]["map"])


def test_node_that_needs_training_cannot_be_compiled(data):
    assert "itemcf_vectors, which Python makes" in run_cli(f"compile {data} --recipe itemcf", status=2).stderr


@pytest.mark.parametrize("node", ["list_changes", "backtest_summary", "recommend"])
def test_compiling_a_supplied_node_is_an_error(data, node):
    assert "cannot be made by one SQL script" in run_cli(f"compile {data} --recipe popular -s {node}", status=2).stderr
