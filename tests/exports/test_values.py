"""A value that an export only passes through comes out as it went in."""

import os
import sqlite3
import subprocess
import sys
from contextlib import closing
from datetime import UTC, datetime
from decimal import Decimal
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from exports.exported import read_export
from shops import write_csv, write_orders

import hmrec

NUMBERS = range(40)
CUSTOMER_COLUMNS = {
    "postcode": ["SW1A 1AA" if number == 3 else str(10115 + number) for number in NUMBERS],
    "house": ["12b" if number == 3 else str(number + 1) for number in NUMBERS],
    "card": [f"6340040212345678{number + 10}" for number in NUMBERS],
    "age": ["19-24" if number % 2 else "30" for number in NUMBERS],
    "points": [str(number) for number in NUMBERS],
}
ARTICLE_COLUMNS = {"was": ["€1,299.00", "€5.50"], "now": ["12.50", "7"], "stock_article": ["3", "n/a"]}
HEADERS = ",".join([*CUSTOMER_COLUMNS, *ARTICLE_COLUMNS])


@pytest.fixture(scope="module")
def result(tmp_path_factory):
    directory = tmp_path_factory.mktemp("values")
    write_orders(directory / "data/orders.csv", [(f"c{n}", f"a{n % 2}", "2024-01-01") for n in NUMBERS])
    for name, key, columns in (
        ("customers", "customer_id", CUSTOMER_COLUMNS),
        ("articles", "article_id", ARTICLE_COLUMNS),
    ):
        rows = [(f"{name[0]}{index}", *row) for index, row in enumerate(zip(*columns.values(), strict=True))]
        write_csv(directory / f"data/{name}.csv", ",".join([key, *columns]), rows)
    return hmrec.Project(directory / "data", directory / "build", config="").build(recipe="repurchase")


def get_original(row, column):
    columns, key = (ARTICLE_COLUMNS, "article_id") if column in ARTICLE_COLUMNS else (CUSTOMER_COLUMNS, "customer_id")
    return columns[column][int(row[key][1:])]


def test_csv_has_each_value_as_it_was_written(result):
    rows = read_export(result.export("mail.csv", with_columns=HEADERS))
    assert len(rows) == 80
    assert all(row[column] == get_original(row, column) for row in rows for column in HEADERS.split(","))


@pytest.mark.parametrize("name", ["mail.xlsx", "mail.parquet", "mail.jsonl", "mail.sqlite"])
def test_typed_target_has_numbers_only_where_nothing_is_lost(result, name):
    is_table = name == "mail.sqlite"
    result.export(name, "long", table="lists" if is_table else None, with_columns=HEADERS)
    if is_table:
        with closing(sqlite3.connect(name)) as connection:
            connection.row_factory = sqlite3.Row
            rows = connection.execute("select * from lists").fetchall()
    else:
        rows = read_export(name)
    assert len(rows) == 80
    for row in rows:
        assert all(row[column] == float(get_original(row, column)) for column in ("points", "now"))
        assert all(
            str(row[column]) == get_original(row, column) for column in {*HEADERS.split(",")} - {"points", "now"}
        )


def test_conditions_still_see_numbers(result):
    assert len(read_export(result.export("mail.csv", "wide", where="age < 25 and postcode > 10140"))) == 7


def test_workbook_keeps_long_numbers_and_refuses_text_that_it_would_cut(result):
    rows = result.sql("select 123456789012345678.25::decimal(22, 2) as long, 1.50::decimal(22, 18) as short")
    assert read_export(result.export("a.xlsx", rows=rows)) == [{"long": "123456789012345678.25", "short": 1.5}]
    with pytest.raises(hmrec.HmrecError, match="'note' has 40,000 characters"):
        result.export("b.xlsx", rows=result.sql("select repeat('x', 40000) as note"))


def test_instant_does_not_depend_on_the_machines_time_zone():
    write_orders("data/orders.csv", [("ann", "hat", "2024-01-01")])
    instant, card = datetime(2024, 1, 1, 23, 30, tzinfo=UTC), Decimal("12345678901234567890")
    pq.write_table(pa.table({"customer_id": ["ann"], "joined": [instant], "card": [card]}), "data/customers.parquet")
    hmrec.Project("data").build(recipe="repurchase")
    script = """import hmrec
result = hmrec.Result()
for name in ("a.csv", "a.jsonl", "a.xlsx"):
    result.export(name, with_columns="joined,card")
result.export("a.sqlite", table="lists", with_columns="joined,card")
result.export("rows.csv", rows=result.sql("from customer_details"))
"""
    subprocess.run([sys.executable, "-c", script], env=os.environ | {"TZ": "Asia/Tokyo"}, check=True)
    for name in ("a.csv", "a.jsonl", "a.xlsx", "rows.csv"):
        (row,) = read_export(name)
        assert (datetime.fromisoformat(row["joined"]).isoformat(), str(row["card"])) == (instant.isoformat(), str(card))
    assert f"2024-01-01 23:30:00+00{card}".encode() in Path("a.sqlite").read_bytes()
