"""Finding the columns, and the exports of shop systems."""

import json

import duckdb
import pytest

from hmrec.errors import DataError
from hmrec.schema import REQUIRED_ROLES

DAY = "2024-03-01 00:00:00"


@pytest.mark.parametrize(
    "header",
    [
        "Customer ID,Product Code,Order Date",
        " CUSTOMER-NO , sku , purchased_at ",
        "USER_ID,ITEM_ID,TIMESTAMP",
        "user_id:token,item_id:token,timestamp:float",
        "userId,movieId,timestamp",
        "Kundennummer,Artikelnummer,Datum",
        "Kunden-Nr.,Art.-Nr.,Rechnungsdatum",
        "N° client,Référence produit,Date de commande",
        "id_cliente,Código do Produto,data_venda",
        "Codice cliente,articolo_id,Data ordine",
        "Klantnummer,productcode,Besteldatum",
        "Numer klienta,Kod produktu,Data zamówienia",
        "Customer #,Item #,Date (UTC)",
    ],
)
def test_common_column_names(read, header):
    columns = read(f"{header}\nc,a,1709251200\n").input_spec.columns
    assert columns == {role: (name.strip(),) for role, name in zip(REQUIRED_ROLES, header.split(","), strict=True)}


@pytest.mark.parametrize(
    ("header", "words"),
    [
        ("customer_id,user_id,sku,date", "'customer_id' or 'user_id'.*--column"),
        ("customer,sku,product_id,date", "'sku' or 'product_id'.*--column"),
        ("customer,sku,order_date,invoice_date", "'order_date' or 'invoice_date'.*--column"),
        ("customer,sku,date,qty,Qty", r"'qty' or 'Qty \(2\)'"),
        ("Customer Email,Purchase Date,Grand Total", "no column for the article.*'Grand Total'"),
    ],
)
def test_ambiguous_headers(read, header, words):
    with pytest.raises(DataError, match=words):
        read(f"{header}\n")


def test_standard_names_are_understood_in_any_file(read):
    shop = read("user_id,sku,date,customer_id,article_id,t_dat\nx,x,x,c,a,2024-03-01\n")
    assert shop.parsed_purchases == [("c", "a", DAY, 1, None)]


def test_column_overrides_and_files_that_lack_them(write, staged, directory):
    write("Who,What,When,price\nc1,a,2024-03-01,3\n", "a.csv")
    write("t_dat,article_id,customer_id\n2024-03-01,b,c2\n", "b.csv")
    columns = {"customer": ("who",), "article": ("What",), "time": ("When",), "price": ("",)}
    shop = staged(directory, columns=columns)
    assert shop.parsed_purchases == [("c1", "a", DAY, 1, None), ("c2", "b", DAY, 1, None)]
    assert shop.input_spec.columns == {"customer": ("Who",), "article": ("What",), "time": ("When",)}
    assert "no column 'who'" in staged(directory / "b.csv", columns=columns).input_spec.notices[0]
    with pytest.raises(DataError, match=r"no column 'Whom' for the customer.*'Who'"):
        staged(directory / "a.csv", columns=columns | {"customer": ("Whom",)})


@pytest.mark.parametrize(
    ("header", "rows", "ids"),
    [
        ("Email,Customer Name,SKU,Listing ID", ["a@x.se,Ann,S,1", ",Bo,,2", ",Cy,,3"], ("Customer Name", "Listing ID")),
        ("customer_id,email,sku,product_id", ["7,a@x.se,S,NULL", "8,b@x.se,T,", ",c@x.se,U,"], ("customer_id", "sku")),
        ("customer_id,email,sku,Item Name", ["0,a@x.se,S,Tee"] * 10 + ["7,b@x.se,,Cap"] * 3, ("email", "sku")),
    ],
)
def test_full_column_wins_over_a_mostly_empty_one(read, header, rows, ids):
    columns = read(f"{header},date" + "".join(f"\n{row},2024-03-01" for row in rows)).input_spec.columns
    assert (*columns["customer"], *columns["article"]) == ids


def test_catalogue_settles_which_column_is_the_article(write, staged, directory):
    write("customer,item_id,product_id,date\nc,1,a,2024-03-01\n")
    write("product_id,name\na,Tee\n", "products.csv")
    assert staged(directory).parsed_purchases[0][1] == "a"


def test_message_is_about_the_log_and_not_the_file_beside_it(write, staged, directory):
    write("customer_id,age,joined\nc,30,2020-01-01\nd,40,2020-01-01\n", "Customer.csv")
    write("who,what,when\nc,a,2024-03-01\n", "Sales.csv")
    with pytest.raises(DataError, match=r"Sales.csv has no column"):
        staged(directory)


def test_seconds_that_may_count_from_2001_are_refused_unless_named(read):
    log = "customer,sku,timestamp\nc,a,730944000\nc,b,731030400.5\n"
    with pytest.raises(DataError, match=r"since 2001.*--column time=NAME"):
        read(log)
    assert read(log, columns={"time": "timestamp"}).purchases[0][2] == "1993-03-01 00:00:00"


def test_category_named_product_is_not_taken_for_the_article(read):
    rows = "".join(f"\nc{index},{('Tea', 'Jam')[index % 2]},Sort {index % 8},2024-03-01" for index in range(40))
    with pytest.raises(DataError, match=r"'Product' is not taken for the article.*category.*'Description'"):
        read(f"customer_id,Product,Description,date{rows}")


def test_line_total_becomes_a_unit_price(read):
    assert read("customer,sku,date,qty,sales_value\nc,a,2024-03-01,4,10\n").parsed_purchases[0][3:] == (4, 2.5)


def test_shopify(read):
    text = """Name,Email,Financial Status,Created at,Lineitem quantity,Lineitem name,\
Lineitem price,Lineitem sku,Cancelled at,Notes
#1,a@x.se,paid,2024-03-01 23:00:00 -0500,1,Tee,9.00,007,,"Ring twice,
please"
#1,,,,2,Gift card,5.00,,,
#2,b@x.se,refunded,2024-03-02 10:00:00 -0500,1,Tee,9.00,007,2024-03-03 10:00:00 -0500,
#2,b@x.se,,2024-03-02 10:00:00 -0500,1,Cap,9.00,008,,
#3,,paid,2024-03-04 10:00:00 -0500,1,Cap,9.00,008,,
"""
    shop = read(text)
    assert shop.purchases == [
        ("a@x.se", "007", "2024-03-01 23:00:00", 1, 9),
        ("a@x.se", "Gift card", "2024-03-01 23:00:00", 2, 5),
        (None, "008", "2024-03-04 10:00:00", 1, 9),
    ]
    assert shop.fetch_table("rejected_lines", "line, reason") == [(5, "cancelled"), (6, "cancelled")]
    assert sorted(shop.fetch_column("purchases", "order_id")) == ["#1", "#1", "#3"]
    assert read(text, columns=shop.input_spec.columns).ledger == shop.ledger


def test_shopify_products_describe_every_variant(write, staged, directory):
    write("customer,sku,date\nc,02,2024-03-01\nc,C,2024-03-01\n")
    rows = ["tee,Tee,Acme,Shirts,S,'01,9", "tee,,,,M,'02,", "tee,,,,,,", "cap,Cap,,,One size,C,5"]
    write("\n".join(["Handle,Title,Vendor,Type,Option1 Value,Variant SKU,Variant Price", *rows]), "products_export.csv")
    assert staged(directory).fetch_table("catalogue", 'name, category, Vendor, "Variant Price"') == [
        *[("Tee", "Shirts", "Acme", None), ("Cap", None, None, 5), ("Tee", "Shirts", "Acme", 9)]
    ]


def test_amazon_report_has_line_totals(read):
    header = "order-id,order-item-id,purchase-date,buyer-email,sku,quantity-purchased,quantity-shipped,item-price"
    assert read(f"{header}\n1,2,2024-03-01,a@x.se,T,4,0,10\n").parsed_purchases == [("a@x.se", "T", DAY, 4, 2.5)]


def test_woocommerce_table(read):
    shop = read(
        "order_item_id,order_id,product_id,variation_id,customer_id,date_created,"
        "product_qty,product_net_revenue\n"
        "1,1,16,0,3,2024-03-01,2,25\n2,2,16,0,0,2024-03-01,1,12.5\n3,3,16,0,3,2024-03-01,-1,-12.5\n"
    )
    assert shop.parsed_purchases == [("3", "16", DAY, 2, 12.5), (None, "16", DAY, 1, 12.5)]


def test_woocommerce_plugin(read):
    shop = read(
        "Order Number,Order Status,Order Date,Email (Billing),SKU,Item #,Item Name,"
        "Quantity (- Refund),Item Cost\n"
        "1,Completed,2024-03-01 00:00,a@x.se,T1,1,Tee,2,9\n2,Cancelled,2024-03-01 00:00,a@x.se,T1,1,Tee,2,9\n"
    )
    assert (shop.parsed_purchases, shop.ledger) == ([("a@x.se", "T1", DAY, 2, 9)], {"kept": 1, "cancelled": 1})


def test_magento(read):
    shop = read(
        "item_id,order_id,parent_item_id,product_id,sku,name,created_at,qty_ordered,price,customer_id\n"
        "1,1,NULL,5,T-S,Tee,2024-03-01,1.0000,9.0000,3\n2,1,1,6,T-S,Tee S,2024-03-01,1.0000,0.0000,3\n"
    )
    assert (shop.parsed_purchases, shop.ledger) == ([("3", "T-S", DAY, 1, 9)], {"kept": 1, "child_lines": 1})


def test_magento_counts_what_was_neither_cancelled_nor_refunded(read):
    rows = ["a,simple,2,2,0", "b,virtual,3,1,0", "c,simple,2,1,1", "d,simple,3,0,1"]
    header = "sku,product_type,qty_ordered,qty_canceled,qty_refunded,created_at,customer_id"
    shop = read(header + "".join(f"\n{row},2024-03-01,3" for row in rows))
    assert [(row[1], row[3]) for row in shop.parsed_purchases] == [("b", 2), ("d", 2)]
    assert shop.ledger == {"kept": 2, "cancelled": 1, "returns": 1}
    assert "category" not in shop.input_spec.columns


@pytest.mark.parametrize("suffix", ["jsonl", "parquet"])
def test_google_analytics(write, staged, suffix):
    amounts = {"quantity": 2, "price": 1.5}

    def event(name, user, transaction, *items):
        return {
            **{"event_date": "20240301", "event_timestamp": 1709251200000000, "event_name": name},
            **{"user_id": user, "user_pseudo_id": "12.34", "ecommerce": {"transaction_id": transaction}},
            "items": [{"item_id": item, "item_name": "Tee", "item_category": "Tops", **amounts} for item in items],
        }

    events = [
        event("view_item", "u", None, "a", "b"),
        event("purchase", "u", "t1", "b", "01"),
        event("purchase", "u", "t1", "b", "01"),
        event("purchase", None, "(not set)", "c"),
        event("purchase", None, "(not set)", "d"),
        event("page_view", None, None),
        event("purchase", "v", "t1", "(not set)"),
    ]
    path = write("\n".join(map(json.dumps, events)), "events.jsonl")
    if suffix == "parquet":
        duckdb.read_json(str(path)).write_parquet(str(path := path.with_suffix(".parquet")))
    shop = staged(path)
    bought = [("u", "b"), ("u", "01"), ("12.34", "c"), ("12.34", "d"), ("v", "Tee")]
    assert shop.parsed_purchases == [(*ids, DAY, 2, 1.5) for ids in bought]
    assert shop.fetch_table("catalogue", "name, category")[-1] == ("Tee", "Tops")
    assert shop.fetch_table("rejected_lines", "line, reason") == [
        *[
            (1, "other_events"),
            (1, "other_events"),
            (3, "repeated_transactions"),
            (3, "repeated_transactions"),
            (6, "other_events"),
        ]
    ]
    assert staged(path, columns=shop.input_spec.columns).ledger == shop.ledger
