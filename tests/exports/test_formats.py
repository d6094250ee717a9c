import json
import zipfile
from pathlib import Path

import duckdb
import pytest
from exports.exported import read_export
from shops import ARTICLES, collect_lists, run_cli, write_csv, write_orders

import hmrec

FORMULAS = ["=1+1", "{=SUM(A1)}", "@home", "-5 off", "+x", 'say "hi", twice', "http://example.invalid"]


@pytest.mark.parametrize("target", ["submission.csv", "submission.csv.gz", "new/folder.csv --format kaggle"])
def test_kaggle_format(built, target):
    path = run_cli(f"export {target} --out {built.out}").stdout.strip()
    assert {row["customer_id"]: row["prediction"].split(" ") for row in read_export(path)} == collect_lists(built)


@pytest.mark.parametrize("path", ["lists.csv", "lists.parquet"])
def test_long_format(built, path):
    built.export(path)
    rows = duckdb.sql(f"select customer_id, rank, article_id, name from '{path}'").fetchall()
    assert sorted(rows) == [
        (customer, rank, article, ARTICLES[article]["name"])
        for customer, articles in collect_lists(built).items()
        for rank, article in enumerate(articles, 1)
    ]


@pytest.mark.parametrize("path", ["lists.csv", "lists.csv.gz", "lists.xlsx"])
def test_wide_format(built, path, monkeypatch):
    monkeypatch.setattr("hmrec.store.export_rows.SLOTS_PER_RANGE", 12 * 50)
    built.export(path, "wide")
    rows = read_export(path)
    assert len(rows) == 160
    assert {row["customer_id"]: [row[f"article_id_{rank}"] for rank in range(1, 13)] for row in rows} == collect_lists(
        built
    )
    assert list(rows[0])[:3] == ["customer_id", "article_id_1", "name_1"]
    assert rows[0]["name_2"] == ARTICLES[rows[0]["article_id_2"]]["name"]


def test_json_lines(built):
    rows = map(json.loads, built.export("lists.jsonl").read_text().splitlines())
    assert {
        row["customer_id"]: [slot["article_id"] for slot in row["recommendations"]] for row in rows
    } == collect_lists(built)


def test_audience_is_written_as_it_is_shown(built):
    run_cli(f"audience a00 -n 5 --to chosen.xlsx --out {built.out}")
    rows = [(row["rank"], row["customer_id"], row["is_holdout"]) for row in read_export("chosen.xlsx")]
    assert rows == built.audience("a00", 5).select("rank, customer_id, is_holdout").fetchall()


def test_text_that_looks_like_a_formula_stays_text():
    ids = [f"0 {number}" for number in range(len(FORMULAS))]
    log = write_orders("log.csv", [("=cmd", article, "2024-01-01") for article in ids])
    articles = write_csv("articles.csv", "article_id,name", zip(ids, FORMULAS, strict=True))
    result = hmrec.Project(log, articles=articles).build(recipe="repurchase")

    result.export("lists.xlsx", "long")
    assert [(row["customer_id"], row["name"]) for row in read_export("lists.xlsx")] == [
        ("=cmd", name) for name in FORMULAS
    ]
    sheet = zipfile.ZipFile("lists.xlsx").read("xl/worksheets/sheet1.xml")
    assert b"<f" not in sheet and b"<hyperlink" not in sheet

    result.export("lists.csv")
    rows = read_export("lists.csv")
    assert [row["name"] for row in rows] == ["'=1+1", FORMULAS[1], "'@home", "'-5 off", "'+x", *FORMULAS[5:]]
    assert rows[0]["customer_id"] == "'=cmd"
    assert "has a space" in run_cli("export submission.csv", status=1).stderr


@pytest.mark.parametrize(
    ("target", "message"),
    [
        ("lists.txt", "name a format"),
        ("lists.csv --format tall", "kaggle, long, wide"),
        ("lists.csv --format xlsx", "does not fit"),
        ("lists.xlsx.gz", "compressed already"),
        ("{data}/orders.csv", "input files"),
        ("{out}/recommendations.parquet", "own files"),
    ],
)
def test_invalid_target_is_refused(built, data, target, message):
    assert message in run_cli(f"export {target.format(data=data, out=built.out)} --out {built.out}", 2).stderr
    assert not list(Path().iterdir())


@pytest.mark.parametrize(("options", "file"), [("", "lists.csv"), ("--format parquet", "lists.parquet")])
def test_stdout_gets_just_the_file(built, options, file):
    assert run_cli(f"export - {options} --out {built.out}").stdout_bytes == built.export(file).read_bytes()
    assert not Path("-").exists()


def test_telephone_number_is_no_formula():
    numbers = ["+46701234", "+46 (0)70-123 45 67"]
    log = write_orders("log.csv", [(number, "hat", "2024-01-01") for number in numbers])
    rows = read_export(hmrec.Project(log).build(recipe="repurchase").export("lists.csv"))
    assert [row["customer_id"] for row in rows] == numbers
