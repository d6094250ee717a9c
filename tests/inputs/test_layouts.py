"""Orders in a table of their own or on first lines only, exports that overlap, and large files."""

import duckdb
import pytest
from staging import HEADER

import hmrec
from hmrec.errors import AuditError, DataError
from hmrec.inputs.inference import formats
from hmrec.inputs.readers import csv_scan, delimited

ORDERED = [("c", "a", "2024-03-01"), ("c", "b", "2024-03-01"), (None, "a", "2024-03-02"), ("d", "b", "2024-03-03")]


def list_purchases(shop):
    return [(customer, article, time[:10]) for customer, article, time, *_ in shop.purchases]


@pytest.mark.parametrize(
    "text",
    [
        "order,customer,date,sku,qty\n1,c,2024-03-01,a,1\n1,,,b,1\n2,,2024-03-02,a,1\n3,d,2024-03-03,b,1",
        "order,customer,date,sku,qty\n1,c,2024-03-01,a,1\n1,,2024-03-01,b,1\n1,,2024-03-02,a,1\n3,d,2024-03-03,b,1",
        "order,customer,date,sku,qty\n1,c,2024-03-01,,\n,,,a,1\n,,,b,1\n2,,2024-03-02,a,1\n3,d,2024-03-03,b,1",
        "customer,date,sku,qty\nc,2024-03-01,,\n,,a,1\n,,b,1\n,2024-03-02,a,1\nd,2024-03-03,b,1\n,,Total,4\n,,Thanks,",
    ],
    ids=["order on each line", "number used again", "a row for the order", "no order id"],
)
def test_order_fields_are_filled_down(read, text):
    assert list_purchases(read(text).run_audit()) == ORDERED


@pytest.mark.parametrize(
    ("second", "ledger"), [("paid", {"kept": 2, "cancelled": 2}), ("", {"kept": 3, "cancelled": 1})]
)
def test_status_is_filled_down_unless_it_marks_single_lines(read, second, ledger):
    rows = ["1,a,cancelled", "1,b,", f"2,a,{second}", "2,b,"]
    assert read("order,sku,status,customer,date" + "".join(f"\n{row},c,2024-03-01" for row in rows)).ledger == ledger


def test_lines_are_joined_to_their_orders(write, staged, directory):
    lines = write("OrderID,ProductID\n1,a\n1.0,b\n9,a\n2,a\n3,b\n", "order_details.csv")
    header = "id,CustomerID,state,Order Date,Address\n"
    first = write(f"{header}3,d,paid,03/03/2024,Rua, 67\n1,c,paid,01/03/2024,\n9,c,paid,14/03/2024,\n", "orders_1.csv")
    second = write(f"{header}2,,paid,02/03/2024,\n9,c,canceled,14/03/2024,\n", "orders_2.csv")
    write("OrderID,ProductID,CustomerID,date\n1,z,c,2024-03-01\n", "reviews.csv")
    shop = staged(directory).run_audit()
    assert list_purchases(shop) == ORDERED
    assert shop.fetch_table("rejected_lines", "file, line, reason") == [(str(lines), 4, "cancelled")]
    assert shop.input_spec.files == (lines, first, second)
    assert list_purchases(staged(directory, columns=shop.input_spec.columns)) == ORDERED
    with pytest.raises(AuditError, match=r"3 with an order that .*orders_2.csv lacks, first in .*line 2"):
        staged(lines, second).run_audit()
    with pytest.raises(DataError, match="in two files, give both"):
        staged(lines)


def test_customer_with_a_new_id_in_each_order_is_one_person(write, directory):
    write("order_id,order_item_id,product_id\n1,1,a\n2,1,b\n", "order_items.csv")
    write("order_id,customer_id,order_purchase_timestamp\n1,x,2024-03-01\n2,y,2024-03-02\n", "orders.csv")
    write("order_id,payment_type,status\n1,card,failed\n", "order_payments.csv")
    write("customer_id,customer_unique_id\nx,ann\ny,ann\n", "shop_customers.csv")
    with duckdb.connect() as shell:
        shell.execute(hmrec.Project(directory, recipe="repurchase").compile())
        lists = shell.sql("select customer_id, article_id from recommendations order by all").fetchall()
    assert lists == [("ann", "a"), ("ann", "b")]


def test_woocommerce_tables(write, staged, directory):
    lookup = "order_id,product_id,customer_id,date_created,product_qty\n1,7,3,2024-03-01,1\n2,8,3,2024-03-01,1\n"
    write(lookup, "wp_wc_order_product_lookup.csv")
    write(
        "order_id,date_created,status,customer_id\n1,2024-03-01,wc-completed,3\n2,,wc-pending,3", "wc_order_stats.csv"
    )
    write("ID,Type,SKU,Name\n7,simple,MUG,Mug\n", "wc-product-export.csv")
    shop = staged(directory)
    assert (shop.ledger, shop.fetch_column("catalogue", "name")) == ({"kept": 1, "unfinished": 1}, ["Mug"])


def test_rows_that_two_files_share_count_once(write, staged, directory):
    write(f"{HEADER}\nc,b,2024-03-01,1,2.50\nc,b,2024-03-01,1,2.50\nc,z,2024-03-14,1,1\n", "last_days.csv")
    again = ["a;c;01.03.2024;1;1", *["b;c;01.03.2024;1;2,5"] * 3, "z;d;14.03.2024;1;1"]
    write("\n".join(["sku;customer;date;qty;price", *again]), "march.csv")
    shop = staged(directory)
    assert [row[:2] for row in shop.purchases] == [("c", "z"), ("c", "a"), *[("c", "b")] * 3, ("d", "z")]
    assert shop.fetch_table("rejected_lines", "line, reason") == [(2, "repeated_rows"), (3, "repeated_rows")]
    assert "2 rows are in more than one file" in shop.fetch_problems("rejected")


def test_log_cut_in_the_middle_of_a_day_loses_nothing(write, staged, directory):
    for name, articles in {"1.csv": "abc", "2.csv": "cde"}.items():
        write(HEADER + "".join(f"\nc,{article},2024-03-01,1,1" for article in articles), name)
    assert staged(directory).ledger == {"kept": 6}


def test_of_two_downloads_the_later_status_counts(write, staged, directory):
    for name, statuses in {"orders.csv": ("paid", "draft"), "orders (1).csv": ("cancelled", "paid")}.items():
        rows = "".join(f"{order},c,a{order},2024-03-01,{status}\n" for order, status in enumerate(statuses))
        write(f"order,customer,sku,date,status\n{rows}", name)
    shop = staged(directory)
    assert (list_purchases(shop), shop.ledger["repeated_rows"]) == ([("c", "a1", "2024-03-01")], 2)


@pytest.mark.parametrize(
    "files", [{"north.csv": "North", "south.csv": "South"}, {"log/part-00000.csv": "", "log/part-00001.csv": ""}]
)
def test_equal_rows_of_two_stores_or_of_one_table_are_real(write, staged, directory, files):
    for name, store in files.items():
        write(f"{HEADER},store\nc,a,2024-03-01,1,1,{store}\n", name)
    assert staged(directory).ledger == {"kept": 2}


@pytest.fixture
def large(monkeypatch):
    """Files of some kilobytes are sampled."""
    monkeypatch.setattr(delimited, "LARGE_BYTES", 1000)
    for name, value in {"SAMPLE_BLOCKS": 2, "SAMPLE_BLOCK_BYTES": 200, "SAMPLE_ROWS": 1}.items():
        monkeypatch.setattr(csv_scan, name, value)


def test_large_file_with_one_odd_date_is_read_like_a_small_one(read, large):
    rows = ["c,a,2024-03-01,1,1"] * 250
    shop = read("\n".join([HEADER, *rows, "c,b,14.03.24,1,1", *rows, "c,d,2024-03-15T10:30Z,1,1", *rows]))
    shop.run.read_log()
    assert (shop.ledger, list_purchases(shop)[250]) == ({"kept": 752}, ("c", "b", "2024-03-14"))


def test_large_plain_file_is_not_searched_for_formats_but_for_rare_events(read, large, monkeypatch):
    searched, examples = [], formats._find_examples
    monkeypatch.setattr(
        formats, "_find_examples", lambda files, reader: searched.extend(files) or examples(files, reader)
    )
    rows = ["c,a,2024-03-01,1,1.5,pv"] * 250
    shop = read("\n".join([f"{HEADER},how", *rows, "c,b,2024-03-15T10:30Z,1,1,buy", *rows]))
    assert list_purchases(shop) == [("c", "b", "2024-03-15")]
    assert [table.path == table.file for table, _ in searched] == [False]
