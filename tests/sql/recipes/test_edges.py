"""What the notebooks that hmrec replaces tripped over, beyond what the contract and the definitions cover."""

import csv
import re
import subprocess
import sys
from pathlib import Path

import pyarrow.parquet as pq
import pytest
from shops import RECIPES, Row, build_lists, create_project, generate_log, read_published_lists, write_csv, write_log

import hmrec


@pytest.mark.parametrize("recipe", ["popular", "itemcf"])
def test_purchase_under_a_day_old_is_one_day_old(recipe):
    times = ["2020-09-21 23:59:59", "2020-09-22 00:00:00", "2020-09-22 23:59:59"]
    write_csv("log.csv", ["customer_id", "article_id", "t_dat"], zip("xxx", "abc", times, strict=True))
    with create_project().build(recipe=recipe, itemcf={"min_count": 1}) as result:
        assert dict(result.sql("from popularity").fetchall()) == {"a": 0.5, "b": 1, "c": 1}
    assert sorted(read_published_lists()["x"]) == ["a", "b", "c"]


@pytest.mark.parametrize(("recipe", "fallback"), [("itemcf", "repurchase"), ("product2vec", "popular")])
def test_no_article_reaches_the_minimum_count(recipe, fallback):
    write_log(generate_log())
    assert build_lists(recipe=recipe, **{recipe: {"min_count": 10_000}}) == build_lists(recipe=fallback)


def test_history_is_complete_across_files_and_shards():
    log = sorted(generate_log(), key=lambda row: -row.age)
    write_log(log)
    for part in range(3):
        write_log(log[part * 600 : (part + 1) * 600], f"parts/{part}.csv")
    assert build_lists("parts", "cut", "product2vec", shards=7) == build_lists(recipe="product2vec", shards=1)


def test_submission_has_ten_digits_whatever_the_log_has():
    write_log([Row("x", "108775015", 1), Row("y", "108775044", 2)], "shop/transactions_train.csv")
    build_lists("shop", recipe="popular")
    assert "x,0108775015 0108775044" in Path("build/submission.csv").read_text().splitlines()


@pytest.mark.parametrize("recipe", RECIPES)
def test_valid_submission_from_real_purchases(real_logs, tmp_path_factory, recipe):
    out = tmp_path_factory.getbasetemp() / "hm_week"
    build_lists(real_logs / "hm_week", out, recipe)

    customers = set(pq.read_table(real_logs / "hm_week/valid_split.parquet")["customer_id"].to_pylist())
    header, *lines = csv.reader((out / "submission.csv").read_text().splitlines())
    assert header == ["customer_id", "prediction"]
    assert sorted(customer for customer, _ in lines) == sorted(customers)
    for _, prediction in lines:
        assert re.fullmatch(r"(0\d{9} ){11}0\d{9}", prediction) and len(set(prediction.split())) == 12


GLOBALS = """
import logging, os, random, signal, sys, threading, warnings
import duckdb, numpy, pyarrow

def state():
    return (
        dict(os.environ), logging.root.level, [*logging.root.handlers], signal.getsignal(signal.SIGINT),
        sys.excepthook, sys.stdout, sys.stderr, [*sys.path], sys.getrecursionlimit(),
        [*warnings.filters], random.getstate(), numpy.random.get_state()[1].tolist(), numpy.geterr(),
        pyarrow.cpu_count(), threading.active_count(), os.listdir(),
        duckdb.sql("select name, value from duckdb_settings()").fetchall(),
    )

before = state()
from hmrec import Evaluation, HmrecError, Project, Result
changed = [(old, new) for old, new in zip(before, state()) if old != new]
assert not changed, changed
"""


def test_importing_configures_nothing_global():
    completed = subprocess.run([sys.executable, "-c", GLOBALS], capture_output=True, text=True)
    assert (completed.returncode, completed.stdout, completed.stderr) == (0, "", "")


def test_missing_gensim_error_has_the_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "gensim.models", None)
    write_log(generate_log())
    with pytest.raises(hmrec.HmrecError, match=r"needs gensim.*\n  bash /.*/install_gensim\.sh"):
        build_lists(recipe="product2vec")
