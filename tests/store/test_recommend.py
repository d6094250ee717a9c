"""`recommend` for a customer with a basket, and its arguments in the shell and in Python."""

import subprocess
import sys
from datetime import timedelta

import pytest
from shops import LOG, LOG_CUTOFF, fetch_column, run_cli, run_cli_json, write_orders

import hmrec
from hmrec.store.shell_banner import EXAMPLE, MAIN_VIEWS


def test_basket_of_a_customer_equals_a_build_that_has_the_order():
    settings = {"recipe": "own_purchases", "k": 5}
    basket_rows = [("c001", article, LOG_CUTOFF - timedelta(days=1)) for article in ("a59", "a58")]
    with hmrec.Project(write_orders("later.csv", [*LOG, *basket_rows]), "later").build(**settings) as rebuilt:
        expected = fetch_column(rebuilt.recommend("c001"), "article_id")
    result = hmrec.Project(write_orders("log.csv")).build(**settings)
    assert [row["article_id"] for row in run_cli_json("recommend --basket a59 a58 --customer c001")] == expected
    assert expected != fetch_column(result.recommend("c001"), "article_id")
    assert expected != fetch_column(result.recommend(basket=["a59", "a58"]), "article_id")
    assert "only the basket counts" in run_cli("recommend --basket a59 --customer nobody").stderr


def test_ranker_uses_both_the_history_and_the_basket(built):
    stored = built.recommend("c001").fetchall()
    assert fetch_column(built.recommend("c001", basket=[]), "article_id") == [row[1] for row in stored]
    assert built.recommend("c001", basket=["a59"]).fetchall() not in (
        stored,
        built.recommend(basket=["a59"]).fetchall(),
    )


@pytest.mark.parametrize(
    ("call", "expected"),
    [("recommend(['a01', 'a02'])", "takes one customer id"), ("recommend('c001', n := 13)", "hold 12 articles")],
)
def test_shell_macro_refuses_a_list_and_n_above_k(built, call, expected):
    assert expected in run_cli(f'query "from {call}" --out {built.out}', status=1).stderr


def test_shell_macros_return_n_rows(built):
    calls = {"recommend('c001', n := 3)": 3, "neighbours('a01', n := 40)": 40, "together(['a01'], n := 40)": 40}
    assert {call: len(built.sql(f"from {call}")) for call in calls} == calls


def test_python_refuses_a_list_and_warns_of_n_above_k(built, caplog):
    with pytest.raises(hmrec.HmrecError, match="must be one id"):
        built.recommend(["a01", "a02"])
    assert len(built.recommend("c001", 13)) == 12
    assert "hold 12 articles" in caplog.text


def test_shell_opens_with_ten_views_and_a_working_example(built):
    command = [sys.executable, "-m", "hmrec", "shell", "--out", built.out, "-csv"]
    process = subprocess.run(command, input=EXAMPLE, capture_output=True, text=True, check=True)
    assert len([name for name in MAIN_VIEWS if f"  {name} " in process.stderr]) == 10
    assert EXAMPLE in process.stderr and len(process.stdout.splitlines()) == 6
