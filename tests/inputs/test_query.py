"""The setting `query` on files, which DuckDB runs."""

import duckdb
import pyarrow as pa
import pytest

import hmrec

QUERY = "select k as customer_id, p as article_id, d as date from sales where x = 'ok' order by d"


def test_series_of_files_is_one_table_of_text(write, directory, staged):
    write("k,p,d,x\n007,01,2024-03-02,ok\n8,01,2024-03-02,test\n", "sales_1.csv")
    write("p;k;d;x\n02;;2024-03-01;ok\n", "sales_2.csv")
    write("article_id,name\n01,tea\n02,pot\n", "products.csv")
    shop = staged(directory, query=QUERY)
    assert [row[:2] for row in shop.purchases] == [(None, "02"), ("007", "01")]
    assert shop.fetch_column("catalogue", "name") == ["pot", "tea"]


def test_duckdb_file_with_no_known_column(staged):
    with duckdb.connect("shop.duckdb") as database:
        database.execute("create table sales as select 7 as k, 1 as p, timestamptz '2024-03-01 23:00Z' as d, 'ok' as x")
    assert staged("shop.duckdb", query=QUERY).purchases == [("7", "1", "2024-03-01 23:00:00", 1, None)]


def test_empty_file_is_named(read):
    with pytest.raises(hmrec.HmrecError, match=r"sales\.csv is empty"):
        read("", "sales.csv", query=QUERY)


def test_frame_is_called_source():
    frame = pa.table({"k": ["c"], "p": ["a"], "d": ["2024-03-01"], "x": ["ok"]})
    assert hmrec.Project(frame, query=QUERY.replace("sales", "source")).ls("purchases")[0]["name"] == "purchases"


@pytest.mark.parametrize(
    ("rows", "query", "message"),
    [
        ("", "from orders", "the setting query: .*orders does not exist"),
        ("", "select k as customer_id, d as date from sales", "^the query has no column for the article"),
        ("1,2,2024-03-01,ok,late\n", QUERY, r"sales\.csv has a row with more fields than its header, ending in late"),
    ],
)
def test_query_error_names_its_cause(read, rows, query, message):
    with pytest.raises(hmrec.HmrecError, match=message):
        read("k,p,d,x\n" + "1,2,2024-03-01,ok\n" * 9 + rows, "sales.csv", query=query)
