"""A Python model is served from the cache only if all of its inputs are known."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
from shops import write_model, write_orders

import hmrec
from hmrec.engine.step_dependencies import analyze_step_source

STEP_TEMPLATE = """
import hmrec
import pyarrow as pa
{preamble}

@hmrec.step(key="article")
def pushed(article_rules, *, vars):
    scores = [float(article_id == {expression}) for article_id in article_rules["article_id"].to_pylist()]
    return pa.table({{"article": article_rules["article"], "score": scores}})
"""
LOG_ROWS = [("c1", "a1", "2024-03-01"), ("c2", "a2", "2024-03-02"), ("c2", "a3", "2024-03-02")]


@pytest.mark.parametrize(
    ("source", "is_complete"),
    [
        ("import numpy as np, lightgbm; lightgbm.Dataset(np.zeros(3))", True),
        ("open('boost.txt').read()", True),
        ("from pathlib import Path; Path('boost.txt').read_text()", True),
        ("import pyarrow.parquet as pq; pq.read_table('data/boost.parquet')", True),
        ("import pyarrow.parquet as pq; pq.read_table('data/')", False),
        ("import pandas as pd; pd.read_csv('s3://bucket/boost.csv')", False),
        ("import numpy as np; np.load(f'{name}.npy')", False),
        ("from numpy import load as fetch", False),
        ("from pathlib import Path; (Path('data') / 'boost.txt').read_text()", False),
        ("from pathlib import Path; Path('data').glob('*.csv')", False),
        ("import lightgbm; lightgbm.Booster(model_file=name)", False),
        ("from datetime import date; date.today()", False),
        ("import os", False),
        ("import duckdb", False),
        ("def step():\n    import helper", False),
        ("from . import helper", False),
    ],
)
def test_source_analysis(source, is_complete):
    assert analyze_step_source(source).is_complete == is_complete


@pytest.mark.parametrize(
    ("preamble", "expression", "path"),
    [
        ("", "open('top.txt').read().split(chr(34))[1]", "top.txt"),
        ("", "open(vars['path']).read().split(chr(34))[1]", "top.txt"),
        ("from pathlib import Path", "(Path(__file__).parent / 'top.txt').read_text()[7:9]", "sql/recipes/top.txt"),
        (
            "import os, sys; sys.path.insert(0, os.path.dirname(__file__)); import _top",
            "_top.TOP",
            "sql/recipes/_top.py",
        ),
    ],
)
def test_step_runs_again_after_its_input_changes(monkeypatch, preamble, expression, path):
    monkeypatch.setattr(sys, "path", sys.path.copy())
    monkeypatch.setattr(sys, "dont_write_bytecode", False)
    write_model("recipes/pushed.py", STEP_TEMPLATE.format(preamble=preamble, expression=expression))
    project = hmrec.Project(write_orders("log.csv", LOG_ROWS), recipe="pushed", vars={"path": path})
    for article_id in ("a1", "a3"):
        Path(path).write_text(f'TOP = "{article_id}"')
        assert project.build().recommend("c1", 1).select("article_id").fetchall() == [(article_id,)]


def test_step_output_does_not_corrupt_json():
    preamble = "import ctypes, os; print('python'); os.system('echo shell'); ctypes.CDLL(None).puts(b'native')"
    write_model("recipes/pushed.py", STEP_TEMPLATE.format(preamble=preamble, expression="'a1'"))
    command = [sys.executable, "-m", "hmrec", "build", write_orders("log.csv", LOG_ROWS), "--recipe=pushed", "--json"]
    process = subprocess.run(command, capture_output=True, text=True, check=True)
    assert json.loads(process.stdout)["recipe"] == "pushed"
    assert {"python", "shell", "native"} <= set(process.stderr.split())
