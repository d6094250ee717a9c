"""Parquet, JSON Lines, workbooks, DuckDB files, frames and folders."""

import datetime as dt
import gzip
import json
import os
import shutil
import zipfile
from pathlib import Path

import duckdb
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter
from staging import HEADER

import hmrec
from hmrec.engine.cache import Cache
from hmrec.errors import DataError, UsageError
from hmrec.inputs import probes
from hmrec.inputs.readers import reader
from hmrec.inputs.readers.frames import stage_frame

TYPED = """select * from (values (7, '0016', date '2024-03-01', 1, 1.234), (8, 'b', date '2024-03-02', 2, 3))
    as rows (customer_id, article_id, t_dat, quantity, price)"""
PURCHASES = [("7", "0016", "2024-03-01 00:00:00", 1, 1.234), ("8", "b", "2024-03-02 00:00:00", 2, 3)]
ROW = "c,a,2024-03-01,1,1"


@pytest.mark.parametrize("partition", ["", ", partition_by (t_dat)", ", partition_by (t_dat, customer_id)"])
def test_parquet_input(staged, directory, partition):
    duckdb.sql(f"copy ({TYPED}) to '{directory}/log.parquet' (format parquet {partition})")
    assert staged(directory).parsed_purchases == PURCHASES


def test_typed_columns_beside_text_with_decimal_commas(write, staged, directory):
    duckdb.sql(f"copy ({TYPED}) to '{directory}/a.parquet'")
    write("Price;Date;SKU;Customer\n2,5;14.03.2024;b;7\n", "b.csv")
    assert staged(directory).parsed_purchases == [*PURCHASES, ("7", "b", "2024-03-14 00:00:00", 1, 2.5)]


def test_typed_epochs_and_ids_that_became_floats(staged, directory):
    columns = {"user": [17850.0, float("nan")], "item": [1.5, 2.0], "timestamp": [1709251200, 1709251200123]}
    pq.write_table(pa.table(columns), directory / "log.parquet")
    assert [row[:3] for row in staged(directory).parsed_purchases] == [
        *[("17850", "1.5", "2024-03-01 00:00:00"), (None, "2", "2024-03-01 00:00:00.123")]
    ]


@pytest.mark.parametrize(("zone", "hour"), [("UTC", 23), ("America/New_York", 18), ("-02:00", 21)])
def test_typed_instants_keep_their_writers_zone(staged, directory, zone, hour):
    time = pa.array([1709335800], pa.timestamp("s", zone))
    pq.write_table(pa.table({"user": ["c"], "item": ["a"], "time": time}), directory / "log.parquet")
    assert staged(directory).parsed_purchases[0][2] == f"2024-03-01 {hour}:30:00"
    assert staged(directory, timezone="Asia/Tokyo").parsed_purchases[0][2] == "2024-03-02 08:30:00"


@pytest.mark.parametrize(("kind", "customer"), [("double", 2**53 + 2), ("float", 2**24 + 2), ("varchar", f"{2**53}.0")])
def test_ids_that_floats_have_rounded_are_refused(staged, directory, kind, customer):
    rows = f"select '{customer}'::{kind} as customer, 16777216::double as sku, '2024-03-01' as date"
    duckdb.sql(f"copy ({rows}) to '{directory}/log.parquet'")
    problems = staged(directory).fetch_problems("rounded_ids")
    assert problems.startswith("1 customer ids in the column 'customer' look like")
    assert "article" not in problems


def test_json_lines_preserve_number_literals(read):
    lines = [
        '{"customer": {"id": 12345678901234567891}, "sku": 1.10, "date": "2024-03-01"}',
        "",
        '{"date": "2024-03-01", "sku": 1.1, "customer": {"id": null}, "qty": 2}',
        '{"customer": {"id": 1}, "sku": "cut',
    ]
    shop = read(gzip.compress("\n".join(lines).encode("utf-8-sig")), "log.jsonl.gz")
    assert [(*row[:2], row[3]) for row in shop.parsed_purchases] == [
        ("12345678901234567891", "1.10", 1),
        (None, "1.1", 2),
    ]
    assert shop.fetch_table("rejected_lines", "line, reason") == [(4, "malformed_rows")]


def test_json_record_may_end_with_a_comma(read):
    shop = read('{"customer": "c", "sku": "a,}", "tags": ["x",], "date": "2024-03-01", }', "log.jsonl")
    assert [row[:2] for row in shop.parsed_purchases] == [("c", "a,}")]


def test_json_list(read):
    records = [{"customer": "c", "sku": "a", "date": "2024-03-01"}]
    assert read(json.dumps(records, indent=2), "log.json").ledger == {"kept": 1}
    assert read(json.dumps({"orders": records}), "log.json").ledger == {"kept": 1}


def build_workbook(path, **sheets):
    with xlsxwriter.Workbook(path, {"default_date_format": "dd/mm/yy"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for position, row in enumerate(rows):
                sheet.write_row(position + 1, 1, row)
    return path


SHEET = [
    *[["Orders"], [], HEADER.split(",")],
    *[
        [7, "0016", dt.date(2024, 3, 1), 1, 1.234],
        [8, "b", dt.datetime(2024, 3, 2), 2, 3],
        ["Total", None, None, 3],
    ],
]


def test_workbook_with_its_catalogue(staged, directory):
    path = build_workbook(
        directory / "shop.xlsx", Notes=[["Hello"]], Sales=SHEET, Products=[["sku", "name"], ["b", "Bee"]]
    )
    shop = staged(path).run_audit()
    assert shop.parsed_purchases == PURCHASES
    assert shop.fetch_column("catalogue", "name") == [None, "Bee"]
    assert shop.fetch_table("rejected_lines", "file, line, reason") == [(f"{path} (Sales)", 7, "totals")]


def test_merged_and_error_cells(staged, directory):
    with xlsxwriter.Workbook(directory / "shop.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, HEADER.split(","))
        sheet.merge_range("A2:A4", "c")
        for row, article in enumerate("abc", 1):
            sheet.write_row(row, 1, [article, "2024-03-01", 1])
        sheet.write_formula("D4", "=1/0", None, "#DIV/0!")
    assert staged(directory).ledger == {"kept": 2, "unreadable_quantity": 1}


def test_merged_cells_of_an_opendocument_sheet(staged, directory):
    def cell(text, span=""):
        return f'<table:table-cell office:value-type="string" {span}><text:p>{text}</text:p></table:table-cell>'

    blanks, covered = '<table:table-cell table:number-columns-repeated="2"/>', "<table:covered-table-cell/>"
    day = cell("2024-03-01")
    rows = [
        cell("customer") + cell("sku") + cell("date"),
        cell("c", 'table:number-rows-spanned="2"') + cell("a") + day,
        covered + cell("b") + day,
        "<table:table-cell/>" + cell("g") + day,
    ]
    body = f'<table:table-row table:number-rows-repeated="2">{blanks}</table:table-row>'
    body += "".join(f"<table:table-row>{blanks}{row}</table:table-row>" for row in rows)
    with zipfile.ZipFile(directory / "shop.ods", "w") as book:
        book.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        book.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        book.writestr("content.xml", f'<office:body><table:table table:name="S">{body}</table:table></office:body>')
    assert [row[:2] for row in staged(directory).parsed_purchases] == [("c", "a"), ("c", "b"), (None, "g")]


def test_sheet_for_each_month_is_one_log(staged, directory):
    path = build_workbook(directory / "shop.xlsx", **{"Feb 2024": SHEET[:4], "März 2024": SHEET})
    assert sorted(staged(path).purchases) == PURCHASES


def test_ambiguous_sheets(staged, directory):
    path = build_workbook(directory / "shop.xlsx", Draft=SHEET[:4], Final=SHEET)
    with pytest.raises(DataError, match=r"'Draft', 'Final'.*table="):
        staged(path)
    assert staged(path, table="final").parsed_purchases == PURCHASES
    with pytest.raises(DataError, match=r"no table or sheet 'Last'.*'Final'"):
        staged(path, table="Last")


def test_duckdb_file_is_read_and_left_alone(staged, directory):
    path = directory / "shop.duckdb"
    with duckdb.connect(path) as connection:
        connection.execute(f"""create table "my sales" as {TYPED}; create table notes as select 'x' as note""")
        connection.execute(
            "create table customers as select 12345678901234567890123::hugeint as customer_id, 30 as age"
        )
    before = path.read_bytes()
    shop = staged(path)
    assert shop.purchases == PURCHASES
    assert shop.fetch_column("customer_codes", "customer_id")[-1] == "12345678901234567890123"
    assert path.read_bytes() == before


FRAMES = {
    "relation": lambda rows: rows,
    "arrow": lambda rows: rows.to_arrow_table(),
    "pandas": lambda rows: rows.df(),
    "pandas with an index": lambda rows: rows.df().set_index("t_dat").astype({"article_id": "category"}),
    "polars": lambda rows: pl.from_arrow(rows.to_arrow_table()),
    "lazy polars": lambda rows: pl.from_arrow(rows.to_arrow_table()).lazy(),
}


@pytest.mark.parametrize("kind", FRAMES)
def test_data_frame_input(staged, tmp_path, kind):
    assert staged(stage_frame(FRAMES[kind](duckdb.sql(TYPED)), Cache(tmp_path), "source")).parsed_purchases == PURCHASES


def test_frame_is_stored_once_by_content(staged, tmp_path):
    def store(articles):
        frame = pd.DataFrame({"customer": "c", "sku": articles, "date": "2024-03-01"})
        return stage_frame(frame, Cache(tmp_path), "source")

    first = store([85123, "85123A"])
    written = first.stat().st_mtime_ns
    assert staged(first).fetch_column("article_codes", "article_id") == ["85123", "85123A"]
    assert store([85123, "85123A"]).stat().st_mtime_ns == written
    assert store(["other"]) != first
    with pytest.raises(UsageError, match="not a set"):
        stage_frame({1}, Cache(tmp_path), "source")


def test_directory_files_are_classified_by_name_and_header(write, staged, directory):
    write(f"{HEADER}\n{ROW}\n", "2024/week_1.csv")
    write("t_dat,article_id,customer_id\n2024-03-08,b,c\n", "2024/week_2.CSV")
    write("id,title\na,Tee\n", "products.csv")
    write("sku,stock\na,0\n", "product_stock.csv")
    write("customer_id,age\nd,40\n", "people.csv")
    for name in ("returns.csv", ".hidden.csv", "out/.hmrec/x.csv", "images/x.csv"):
        write(f"{HEADER}\nother,z,2024-03-01,1,1\n", name)
    (directory / "out" / "link.csv").symlink_to(".hmrec/x.csv")
    write('About "this\ndirectory\n', "notes.txt")
    write("About this directory\n", "README.txt")
    write('{\n"version": 1}', "settings.json")
    shop = staged(directory)
    assert [row[1] for row in shop.parsed_purchases] == ["a", "b"]
    assert shop.fetch_column("catalogue", "name") == ["Tee", None]
    assert shop.fetch_table("customer_details") == [(1, 40, None)]
    assert all(name in " ".join(shop.input_spec.notices) for name in ("returns.csv", "product_stock.csv", "notes"))
    assert "README" not in " ".join(shop.input_spec.notices)


def test_file_of_the_series_is_not_left_out_silently(write, staged, directory):
    write(f"{HEADER}\n{ROW}\n", "week_1.csv")
    write(f"{ROW}\n{ROW}\n", "week_2.csv")
    with pytest.raises(DataError, match=r"week_2.csv has no column"):
        staged(directory)
    write("", "week_2.csv")
    with pytest.raises(DataError, match=r"week_2.csv is empty"):
        staged(directory)


def test_input_under_the_build_folder_is_read_and_what_was_built_is_not(write, staged, directory):
    write(f"{HEADER}\n{ROW}\n", "week_1.csv")
    write(f"{HEADER}\nc,b,2024-03-08,1,1\n", "out/week_2.csv")
    for name in ("out/run.json", "out/.hmrec/current/run.json"):
        write('{\n"format": 2}', name)
    write("customer_id,rank,article_id,score,created_at\nc,1,z,1,2024-03-01\n", "out/lists.csv")
    shop = staged(directory, out=str(directory / "out"))
    assert ([row[1] for row in shop.parsed_purchases], shop.input_spec.notices) == (["b", "a"], ())


def test_files_are_probed_once_and_cached_copies_do_not_accumulate(write, monkeypatch):
    def build(path):
        with hmrec.Project(path, recipe="popular").build() as result:
            return result.recommend().fetchall()[0][1], len(list(Path("build/.hmrec/cache").glob("*.*.parquet")))

    path = write(f"{HEADER}\n{ROW}\n".encode("utf-16"))
    _, copies = build(path)
    with monkeypatch.context() as patch:
        patch.delattr(reader, "open_delimited")
        patch.delattr(probes, "run_probe")
        assert build(path) == ("a", copies)
    before = path.stat()
    write(f"{HEADER}\n{ROW.replace('a', 'b')}\n".encode("utf-16"))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert build(path) == ("b", copies)
    assert build(shutil.copy(path, path.with_name("next_week.csv"))) == ("b", copies)
