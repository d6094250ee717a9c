"""Lists of article ids, and other people's recommendations."""

import gzip

import duckdb
import pytest
import xlsxwriter
from staging import format_as_csv

import hmrec
from hmrec.errors import DataError
from hmrec.inputs.readers.id_lists import read_ids
from hmrec.inputs.readers.sent_exports import select_export


@pytest.fixture
def reader(read):
    return read("customer,sku,date\nc,a,2024-03-01\n", "log.csv").run.graphs.reader


IDS = {
    "bare": "0016\n1.10\n0016\n",
    "header": "article_id\n0016\n1.10",
    "windows": "\ufeff0016\r\n\r\n 1.10 \r\n",
    "stock export": "Stock report\n\nWarehouse;SKU;Left\nA;0016;3\nA;1.10;0\n",
    "title": "Stock report,\n,\nsku,left\n0016,3\n1.10,0\n",
    "no header, more columns": "0016,3\n1.10,4\n",
    "remarks on later lines": "0016\n1.10,sold out\n1.10,again\n",
    "one line": "0016, 1.10\n",
    "several on a later line": "0016\n0016;1.10\n",
    "several under a header": "article_id\n0016,1.10\n",
    "utf-16": "id\n0016\n1.10\n".encode("utf-16"),
    "json lines": '{"sku": "0016"}\n{"sku": 1.10}\n',
}


@pytest.mark.parametrize("way", IDS)
def test_id_lists(write, reader, way):
    assert read_ids(write(IDS[way], "ids.txt"), reader) == ["0016", "1.10"]


@pytest.mark.parametrize(
    ("text", "ids"),
    [
        *[("", []), ("sku\n", []), ("Blue tee\n", ["Blue tee"]), ('"Tee, blue"\nX1 128GB', ["Tee, blue", "X1 128GB"])],
        *[("a1,a2\na3,a4\n", ["a1", "a2", "a3", "a4"]), ("7 12 130\n5\n", ["7", "12", "130", "5"])],
    ],
)
def test_short_id_lists(write, reader, text, ids):
    assert read_ids(write(text), reader) == ids


@pytest.mark.parametrize(
    "text",
    [
        "sku,Stock\na1,3\na2,0\na3,-1\na4,\n",
        "Artikelnummer;Lager;Bestand\na1;Nord;0\na1;Süd;1,5\na2;Nord;0\n",
        "SKU,Stock,In stock?\na1,,1\na2,5,0\n",
        "sku,availability\na1,in stock\na2,Out of stock\n",
        "a1,3\na2,0\n",
    ],
)
def test_what_has_no_stock_is_not_allowed_but_can_be_denied(write, reader, text):
    assert read_ids(write(text), reader, in_stock=True) == ["a1"]
    assert read_ids(write(text), reader)[:2] == ["a1", "a2"]


def test_every_sheet_of_a_workbook_counts(tmp_path, reader):
    with xlsxwriter.Workbook(tmp_path / "deny.xlsx") as book:
        book.add_worksheet().write_column(0, 0, ["sku", "a1"])
        book.add_worksheet()
        book.add_worksheet().write_column(2, 1, ["a2", "a3, a4"])
        book.add_worksheet().write_row(0, 0, [15, 16])
    assert read_ids(tmp_path / "deny.xlsx", reader) == ["a1", "a2", "a3", "a4", "15", "16"]


def test_table_without_ids_is_refused(write, reader):
    with pytest.raises(DataError, match=r"no column of article ids.*'price'"):
        read_ids(write("colour,price\nred,1\n"), reader)


LISTS = {
    "kaggle": "customer_id,prediction\nc1,02 01  02\nc2,03\nc3,\n",
    "gzip": gzip.compress(b"customer_id,prediction\nc1,02 01 02\nc2,03\n"),
    "python lists": "user,items\nc1,\"['02', '01', '02']\"\nc2,['03']\n",
    "in order": "customer_id,article_id\nc1,02\nc2,03\nc1,01\nc1,02\n",
    "ranks": "rank,item_id,user_id,score\n10,02,c1,9\n0,02,c1,1\n9,01,c1,5\n0,03,c2,1\n",
    "scores": "customer;sku;score\nc1;01;0,5\nc1;02;-1\nc1;02;10\nc2;03;0\n",
    "json lines": '{"customer_id": "c1", "articles": ["02", "01", "02"]}\n{"customer_id": "c2", "articles": ["03"]}',
}


def read_rows(path, reader, columns="customer_id, rank, article_id", needs_articles=True):
    query = select_export(str(path), reader, needs_articles=needs_articles)
    return sorted(reader.connection.sql(query.text).select(columns).fetchall())


def test_every_export_reads_back_the_same(write, reader, tmp_path):
    ids = ["=1+1", "Tee, blue", 'a "b"', "007", "'quoted"]
    log = format_as_csv(
        [
            ["customer", "sku", "date"],
            *([customer_id, identifier, "2024-03-01"] for customer_id in ("@c", "d") for identifier in ids),
        ]
    )
    formats = {"long": ["csv", "csv.gz", "xlsx", "parquet", "jsonl"], "wide": ["csv", "xlsx", "parquet", "jsonl"]}
    with hmrec.Project(write(log), recipe="popular", k=6).build() as result:
        lists = sorted(result.recommendations.select("customer_id, rank, article_id").fetchall())
        assert len(lists) == 10
        for format, suffixes in (formats | {"jsonl": ["jsonl", "jsonl.gz"]}).items():
            for suffix in suffixes:
                assert read_rows(result.export(tmp_path / f"{format}.{suffix}", format=format), reader) == lists


@pytest.mark.parametrize(
    "text",
    [
        "customer_id,email,rank,article_id,sku,price,is_holdout\n,,1,z,Z,1,\nc,e,1,a,A,1,true\nd,f,1,b,B,1,false\n",
        "customer_id,user_id,is_holdout,article_id_1,sku_1,sku\n,,,z,Z,\nc,1,True,a,A,\nd,2,False,b,B,\n",
    ],
)
def test_extra_columns_and_the_cold_start_list_are_ignored(write, reader, text):
    assert read_rows(write(text), reader, "*") == [("c", 1, "a", True), ("d", 1, "b", False)]


def test_wide_file_may_have_more_columns_than_a_log(write, reader):
    header = ",".join(f"article_id_{rank},name_{rank}" for rank in range(1, 502))
    path = write(f"customer_id,{header}\nc,{','.join(f'a{rank},n' for rank in range(1, 502))}\n")
    assert read_rows(path, reader, "*") == [("c", rank, f"a{rank}", None) for rank in range(1, 502)]


def test_audience_has_no_articles(write, reader):
    path = write("rank,customer_id,score,is_holdout\n1,c,0.5,false\n2,d,0.2,true\n")
    assert read_rows(path, reader, "*", needs_articles=False) == [("c", 1, None, False), ("d", 1, None, True)]
    with pytest.raises(DataError, match="article_id"):
        read_rows(path, reader)


@pytest.mark.parametrize("way", LISTS)
def test_recommendation_files(write, reader, way):
    assert read_rows(write(LISTS[way]), reader) == [
        ("c1", 1, "02"),
        ("c1", 2, "01"),
        ("c1", 3, "02"),
        ("c2", 1, "03"),
    ]


@pytest.mark.parametrize("columns", ["[5, 4] as prediction", "unnest([4, 5]) as article_id, unnest([2, 1]) as rank"])
def test_typed_recommendations(tmp_path, reader, columns):
    duckdb.sql(f"select 7 as customer_id, {columns}").write_parquet(str(tmp_path / "lists.parquet"))
    assert read_rows(tmp_path / "lists.parquet", reader) == [("7", 1, "5"), ("7", 2, "4")]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("who,what\nc,a\n", "'who', 'what'.*customer_id"),
        ("customer_id,article_id,rank\nc,a,1\nc,b,top\n", "line 3, column 'rank': 'top'"),
        ("customer_id,prediction\nc,a\nc,b\n", "line 3 has a second list"),
        ("customer_id,prediction\nc,a,b\n", "line 2 does not fit"),
    ],
)
def test_recommendation_files_that_are_refused(write, reader, text, words):
    with pytest.raises(DataError, match=words):
        read_rows(write(text), reader)
