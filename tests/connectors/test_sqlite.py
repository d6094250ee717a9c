"""A SQLite file as the source and as the target."""

import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from shops import run_cli

import hmrec
from hmrec.connectors import sqlite_files

SHOP = """
create table orders (id integer primary key, customer_id, created_at, password);
create table order_items (order_id, product_id, quantity, price);
create table products (id, name);
create table "stock ""list" (product_id, title);
create view broken as select * from gone;
insert into orders values (1, 7, '2024-03-01', 'hidden'), (2, '007', '2024-03-02 10:00:00', 'hidden');
insert into order_items values (1, 10, 1, null), (1, 11, 2, 1.125), (2, 10, 1, 2);
insert into products values (10, 'tea'), (11, 'pot');
insert into "stock ""list" values (10, 'Tee'), (11, 'Kanne');
"""


@pytest.fixture
def database():
    with closing(sqlite3.connect("shop.sqlite", isolation_level=None)) as connection:
        connection.executescript(f"pragma journal_mode = wal; {SHOP}")
        yield connection


def test_reads_mixed_types_and_detects_changes(database, read, monkeypatch):
    monkeypatch.setattr(sqlite_files, "BATCH_CELLS", 4)
    purchases, names, _ = read("shop.sqlite")
    assert purchases == [
        ("7", "10", "2024-03-01 00:00:00", 1, None),
        ("7", "11", "2024-03-01 00:00:00", 2, 1.125),
        ("007", "10", "2024-03-02 10:00:00", 1, 2),
    ]
    assert names == ["tea", "pot"]
    assert not [file for file in Path("read").rglob("*") if file.is_file() and b"hidden" in file.read_bytes()]
    database.execute("update order_items set price = 3 where order_id = 2")  # only the write-ahead log changes
    purchases, names, _ = read("shop.sqlite", articles='stock "list')
    assert (purchases[-1][-1], names) == (3, ["Tee", "Kanne"])


def test_query_setting_selects_the_log(database, read):
    query = "select customer_id, 10 as sku, date(created_at, '+1 day') as date from orders order by id desc;"
    purchases, names, _ = read("shop.sqlite", query=query)
    assert [row[:3] for row in purchases] == [("007", "10", "2024-03-03 00:00:00"), ("7", "10", "2024-03-02 00:00:00")]
    assert names == ["tea", "pot"]
    assert run_cli("build shop.sqlite --set 'query=select * from x'", 1).output.endswith(
        "shop.sqlite: no such table: x\n"
    )
    assert "no rows" in run_cli(f'build shop.sqlite --set "query={query[:-1]} limit 0"', 1).output


def test_corrupt_file_is_reported():
    Path("shop.db").write_bytes(b"SQLite format 3\0" + b"x" * 5000)
    assert run_cli("build shop.db", 1).output.endswith("shop.db: file is not a database\n")


def test_table_is_replaced_atomically(database, from_files, read):
    options, table = f"--out {from_files.out} --table", 'my "articles"'
    query = 'select customer_id, rank, article_id from "my ""articles"""'
    assert run_cli(f"export shop.sqlite {options} '{table}' --with category").stdout == f"shop.sqlite ({table})\n"
    everything = sorted(from_files.recommendations.select("customer_id, rank, article_id").fetchall())
    with pytest.raises(hmrec.HmrecError, match="too late"):
        late = from_files.sql("select if(range < 150000, range, error('too late')) from range(400000)")
        from_files.export("shop.sqlite", table=table, rows=late)
    assert sorted(database.execute(query)) == everything
    assert "USING INDEX" in str(database.execute(f"explain query plan {query} where customer_id = 'c001'").fetchall())
    run_cli(f"export shop.sqlite {options} '{table}' --lists similar --max-shrink 1")
    assert read("shop.sqlite")[1] == ["tea", "pot"]  # that table would pass for a catalogue
    assert "hmrec did not make it" in run_cli(f"export shop.sqlite {options} ORDERS", 2).output
    assert "--table is for" in run_cli(f"export lists.csv {options} lists", 2).output
    assert database.execute("select count(*) from orders").fetchall() == [(2,)]


@pytest.mark.parametrize("other_id", ["'C7'", "9007199254740993"])
def test_integer_and_its_real_are_one_id_beside_text_or_long_integers(database, read, other_id):
    rows = ", ".join(f"({customer}, 10, '2024-03-01')" for customer in ("17850", "17850.0", other_id))
    database.executescript(f"create table sales (customer_id, sku, date); insert into sales values {rows}")
    purchases, _, _ = read("shop.sqlite", table="sales")
    assert [purchase[0] for purchase in purchases] == ["17850", "17850", other_id.strip("'")]


@pytest.mark.parametrize(
    ("encoding", "expected"), [(None, ["Caf\\xe9", "Th\u00e9"]), ("cp1252", ["Caf\u00e9", "Th\u00c3\u00a9"])]
)
def test_text_that_is_not_utf8_is_decoded(database, read, encoding, expected):
    database.executescript("update products set name = iif(id = 10, cast(x'436166e9' as text), 'Th\u00e9')")
    assert read("shop.sqlite", encoding=encoding)[1] == expected
