"""Verification of proposed columns, tables and joins by their values."""

import sqlite3
from contextlib import closing

import duckdb
import pytest

from hmrec.errors import DataError

NAMES = [f"{colour} {thing}" for colour in ("Red", "Blue", "Green") for thing in ("mug", "bowl", "jug", "tray")]
ORDERS = [
    {
        "order": 100 + index,
        "customer": 1 + index % 7,
        "time": f"2024-03-{1 + index % 28:02} 10:{index:02}:00",
        "size": 1 + index % 3,
        "cashier": 1 + index % 5,
    }
    for index in range(30)
]
LINES = [
    order | {"position": position + 1, "article": article + 1, "name": NAMES[article]}
    for order in ORDERS
    for position in range(order["size"])
    for article in [(order["order"] * 5 + position) % 12]
]
PRODUCTS = [{"article": index + 1, "name": name, "reverse": 12 - index} for index, name in enumerate(NAMES)]
EXPECTED = [(str(line["customer"]), str(line["article"])) for line in LINES]
LOG = ("customer_id,product_id,date", "{customer},{article},{time}", LINES)


def format_csv(header, template, rows):
    return "\n".join([header, *(template.format(index=index, **row) for index, row in enumerate(rows))])


def list_pairs(shop):
    return [purchase[:2] for purchase in shop.parsed_purchases]


@pytest.fixture
def stage_tables(write, staged, directory):
    """Stage a directory with a CSV file for each keyword, given as the arguments of `format_csv`."""

    def stage_tables(settings=(), **tables):
        for name, table in tables.items():
            write(format_csv(*table), f"{name}.csv")
        return staged(directory, **dict(settings))

    return stage_tables


@pytest.mark.parametrize(
    ("header", "template"),
    [
        ("user_id,partner_id,sku,date", "2,{customer},{article},{time}"),
        ("user_id,card_no,sku,date", "{cashier},{customer},{article},{time}"),
        ("user_id,session_id,sku,date", "{customer},s{order},{article},{time}"),
        ("client_id,email,sku,date", "shop,{customer},{article},{time}"),
        ("customer,menu_item_id,parent_item_id,date", "{customer},{article},{size},{time}"),
        ("customer,item_no,ean,date", "{customer},{position},{article},{time}"),
        ("customer,item_id,product_id,date", "{customer},{index},{article},{time}"),
        ("customer,item_id,product_id,date", "{customer},{position},{article},{time}"),
        ("customer,sku,units,units,date", "{customer},{article},1,0,{time}"),
        ("customer,sku,order_date,order_datetime", "{customer},{article},{time:.10},{time}"),
        ("customer,sku,day,ts", "{customer},{article},Monday,{time}"),
        ("shop_customer_id,seller_sku,pickup_date,birth_date", "{customer},{article},{time},199{customer}-01-01"),
    ],
)
def test_values_decide_between_proposed_columns(stage_tables, header, template):
    assert list_pairs(stage_tables(orders=(header, template, LINES)).run_audit()) == EXPECTED


@pytest.mark.parametrize(
    ("header", "template", "message", "columns"),
    [
        ("user_id,who,sku,date", "2,{customer},{article},{time}", "only 1 distinct value", {"customer": "who"}),
        (
            "user_id,guest_id,sku,date",
            "{cashier},{customer},{article},{time}",
            "cashier.*'guest_id'",
            {"customer": "guest_id"},
        ),
        (
            "customer,num_of_item,what,date",
            "{customer},{size},{article},{time}",
            r"counts.*'what' \(9, 2\)",
            {"article": "what"},
        ),
        (
            "customer,item_id,what,date",
            "{customer},{index},{article},{time}",
            "another value in each row",
            {"article": "what"},
        ),
        (
            "user_id,guest,sku,date",
            "{cashier},{customer},{article},{time}",
            "cashier.*'guest'",
            {"customer": "guest"},
        ),
        (
            "order_id,customer,item_no,material,date",
            "{order},{customer},{position}0,{article},{time}",
            "line numbers",
            {"article": "material"},
        ),
        (
            "customer,sku,birth_date,when",
            "{customer},{article},199{customer}-01-01,{time}",
            "for the time",
            {"time": "when"},
        ),
    ],
)
def test_failed_proposal_is_refused_with_working_advice(stage_tables, header, template, message, columns):
    with pytest.raises(DataError, match=message):
        stage_tables(orders=(header, template, LINES))
    assert list_pairs(stage_tables({"columns": columns})) == EXPECTED


def test_article_column_is_chosen_over_all_files(stage_tables):
    shop = stage_tables(
        sales_1=("customer,sku,item,date", "{customer},,{name},{time}", LINES[:30]),
        sales_2=("customer,sku,item,date,note", "{customer},{article},{name},{time},", LINES[30:]),
    )
    assert [article for _, article in list_pairs(shop)] == [line["name"] for line in LINES]


def test_loosely_named_columns_apply_to_every_file_with_that_header(stage_tables):
    header = "shop_customer_id,seller_sku,date"
    assert list_pairs(stage_tables(north=(header, LOG[1], LINES[:30]), south=(header, LOG[1], LINES[30:]))) == EXPECTED


def test_files_with_different_kinds_of_id_are_refused(stage_tables):
    with pytest.raises(DataError, match=r"no customer in common.*numbers.*e-mail addresses"):
        stage_tables(old=LOG, web=("email,product_id,date", "c{customer}@x.se,{article},{time}", LINES))


@pytest.mark.parametrize(
    "orders",
    [
        ("order_id,user_id,date,num_of_item", "{order},{customer},{time},{size}", ORDERS),
        ("order_id,user_id,date,sku", '{order},{customer},{time},"K{size},K{cashier}"', ORDERS),
    ],
)
def test_table_of_orders_is_not_a_second_log(stage_tables, orders):
    lines = ("order_id,user_id,date,product_id", "{order},{customer},{time},{article}", LINES)
    assert list_pairs(stage_tables(sold_items=lines, sold_orders=orders)) == EXPECTED


def test_lines_of_two_kinds_of_order_are_refused_with_working_advice(stage_tables):
    tables = {
        "order_items": ("id,order_id,sku", "1{index:02},{order},{article}", LINES),
        "orders": ("id,customer,date", "{order},{customer},{time}", ORDERS),
        "purchase_order_items": ("purchase_order_id,sku", "{order},{article}", LINES),
        "purchase_orders": ("id,buyer_id,date", "{order},{cashier},{time}", ORDERS),
    }
    with pytest.raises(DataError, match=r"Several tables could be the log.*tables.log=order_items"):
        stage_tables(**tables)
    assert (
        stage_tables({"tables": {"log": "purchase_order_items"}}).input_spec.reading["tables.orders"]
        == "purchase_orders"
    )
    assert list_pairs(stage_tables({"tables": {"log": "order_items"}})) == EXPECTED


def test_tables_named_as_other_records_are_not_used(stage_tables):
    ratings = ("customer_id,product_id,date,stars", "{cashier},{article},{time},5", LINES)
    names = ("ratings", "quotes", "browsing_history", "stock_movements", "abandoned_checkouts")
    others = {name: (f"{ratings[0]}_{index}", *ratings[1:]) for index, name in enumerate(names)}
    assert list_pairs(stage_tables(log=LOG, **others)) == EXPECTED


def test_etsy_orders_with_one_item_each_are_not_a_second_log(stage_tables):
    lines = [line for line in LINES if line["position"] == 1]
    shop = stage_tables(
        EtsySoldOrderItems=("Sale Date,Buyer,Listing ID,Order ID", "{time},{customer},{article},{order}", lines),
        EtsySoldOrders=(
            "Sale Date,Order ID,Buyer,Number of Items,SKU",
            "{time},{order},{customer},1,K{article}",
            lines,
        ),
    )
    assert shop.ledger == {"kept": 30}


@pytest.mark.parametrize(
    ("foreign_key", "table", "key"),
    [
        ("shop_order_id", "orders", "shop_order_id"),
        ("ticket_id", "tickets", "id"),
        ("order_id", "orders", "shop_order_id"),
        ("document", "sales", "document"),
        ("order_id", "orders", "number"),
    ],
)
def test_lines_join_orders_by_agreeing_names_or_setting(stage_tables, foreign_key, table, key):
    settings = {"joins": {"orders": key}} if key == "number" else {}
    orders = (f"{key},customer,date", "{order},{customer},{time}", ORDERS)
    shop = stage_tables(settings, items=(f"{foreign_key},sku", "{order},{article}", LINES), **{table: orders})
    assert list_pairs(shop) == EXPECTED


def test_time_of_import_gives_way_to_the_time_of_the_order(stage_tables):
    shop = stage_tables(
        order_items=("order_id,sku,created_at", "{order},{article},2024-05-01 03:10:{index:02}", LINES),
        orders=("id,customer,date", "{order},{customer},{time}", ORDERS),
    )
    assert [purchase[2] for purchase in shop.parsed_purchases] == [line["time"] for line in LINES]


def test_order_key_with_conflicting_rows_is_refused(stage_tables):
    other_store = [order | {"customer": 99} for order in ORDERS]
    with pytest.raises(DataError, match=r"orders.csv is not joined.*joins.orders=order_id"):
        stage_tables(
            lines=("order_id,sku", "{order},{article}", LINES),
            orders=("order_id,customer,date", "{order},{customer},{time}", ORDERS + other_store),
        )


def test_error_shows_the_likeliest_table_of_a_database(staged, directory):
    with closing(sqlite3.connect(directory / "shop.db")) as database:
        database.executescript("""
            create table Album as select 1 as AlbumId, 'Blue' as Title;
            create table Invoice as select 5 as InvoiceId, 7 as CustomerId, '2024-03-01' as InvoiceDate;
            create table InvoiceLine as select 5 as InvoiceId, 9 as SongId, 1 as Quantity;
        """)
    with pytest.raises(DataError, match=r"\(InvoiceLine\) has no column for the article.*'SongId' \(9\)"):
        staged(directory / "shop.db")
    assert list_pairs(staged(directory / "shop.db", columns={"article": "SongId"})) == [("7", "9")]


def test_view_of_the_lines_is_not_a_second_log(staged, directory):
    with closing(sqlite3.connect(directory / "shop.db")) as database:
        database.executescript("""
            create table orders as select 5 as order_id, 7 as customer_id, '2024-03-01' as date;
            create table lines as select 5 as order_id, 9 as sku;
            create view lines_extended as select *, 1 as quantity from lines;
        """)
    assert staged(directory / "shop.db").input_spec.reading["tables.log"] == "lines"


def test_unique_key_of_the_catalogue_decides_between_article_columns(stage_tables):
    shop = stage_tables(
        orders=("customer,product_id,sku,date", "{customer},P{size},{article},{time}", LINES),
        products=("product_id,sku", "P1,{article}", PRODUCTS),
    )
    assert list_pairs(shop) == EXPECTED


@pytest.mark.parametrize(
    ("foreign_key", "variants", "parent_key", "parents"),
    [
        ("item_id", "items", "product_id", "products"),
        ("product_item_id", "product_items", "product_id", "products"),
        ("product_id", "product_product", "product_tmpl_id", "product_template"),
    ],
)
def test_foreign_key_joins_the_table_that_it_is_named_after(stage_tables, foreign_key, variants, parent_key, parents):
    tables = {
        "orders": (f"customer_id,{foreign_key},date", *LOG[1:]),
        variants: (f"id,{parent_key}", "{article},{reverse}", PRODUCTS),
        parents: ("id,name", "{article},{name}", PRODUCTS),
    }
    assert stage_tables(**tables).fetch_column("catalogue", "name")[0] == NAMES[3]


def test_variants_take_the_name_of_their_product(stage_tables, staged, directory):
    log = ("customer_id,variant_id,date", *LOG[1:])
    shop = stage_tables(orders=log, products=("id,name", "{article},{name}", PRODUCTS))
    assert set(shop.fetch_column("catalogue", "name")) == {None}
    with pytest.raises(DataError, match=r"only by chance.*joins.articles=NAME"):
        staged(directory / "orders.csv", articles=str(directory / "products.csv"))
    shop = stage_tables(product_variants=("id,product_id,title", "{article},{reverse},Small", PRODUCTS))
    assert shop.fetch_table("catalogue", "name, product, variant_title")[0] == (NAMES[3], "4", "Small")
    assert len(shop.input_spec.files) == 3


@pytest.mark.parametrize(
    ("name", "table"),
    [
        ("product_categories", ("id,name", "{article},{name}", PRODUCTS)),
        ("similar", ("article_id,rank,related_id,name,score", "{article},1,{reverse},{name},0.5", PRODUCTS)),
        ("renamed", ("product_id,other,name", "{article},{reverse},{name}", PRODUCTS * 3)),
    ],
)
def test_table_that_matches_by_chance_is_not_the_catalogue(stage_tables, name, table):
    assert set(stage_tables(orders=LOG, **{name: table}).fetch_column("catalogue", "name")) == {None}


def test_catalogue_that_covers_the_log_wins(stage_tables):
    shop = stage_tables(
        orders=LOG,
        all_products=("product_id,name,size", "{article},{name},1", PRODUCTS),
        active_products=("product_id,name", "{article},x", PRODUCTS[:5]),
    )
    assert sorted(shop.fetch_column("catalogue", "name")) == sorted(NAMES)


@pytest.mark.parametrize("columns", ["title,product", "description,label"])
def test_short_text_is_preferred_as_the_name(stage_tables, columns):
    products = (f"product_id,{columns}", "{article},A gift that is welcome all year round.,{name}", PRODUCTS)
    assert sorted(stage_tables(orders=LOG, products=products).fetch_column("catalogue", "name")) == sorted(NAMES)


WOOCOMMERCE = ("order_id,product_id,customer_id,date_created,product_qty", "{order},{article},{customer},{time},1")
WORDPRESS_USERS = ("ID,user_email", "{article},user{article}@x.se", PRODUCTS)


def test_woocommerce_customers_are_not_joined_to_wordpress_users(stage_tables, staged, directory):
    shop = stage_tables(wc_order_product_lookup=(*WOOCOMMERCE, LINES), users=WORDPRESS_USERS)
    assert shop.fetch_table("customer_details") == []
    assert (
        "users.csv is not joined to the log. The log has the customer ids of WooCommerce" in shop.input_spec.notices[0]
    )
    with pytest.raises(DataError, match="wc_customer_lookup"):
        staged(directory, customers=str(directory / "users.csv"))
    shop = stage_tables(wp_wc_customer_lookup=("customer_id,user_id,email", "{article},{reverse},c{article}", PRODUCTS))
    assert min(shop.fetch_table("customer_details", "customer, email")) == (0, "c1")


def test_woocommerce_orders_have_wordpress_user_ids(stage_tables):
    shop = stage_tables(
        order_items=("order_id,product_id", "{order},{article}", LINES),
        wc_orders=("id,customer_id,date_created_gmt,total_amount", "{order},{customer},{time},1", ORDERS),
        wc_customer_lookup=("customer_id,user_id,email", "{article},{reverse},user{reverse}", PRODUCTS),
    )
    assert min(shop.fetch_table("customer_details", "customer, email")) == (0, "user1")


def test_orders_with_other_customer_ids_give_only_their_status(stage_tables):
    lines = [*LINES, LINES[0] | {"order": 99, "customer": ""}]
    orders = [*ORDERS, ORDERS[0] | {"order": 99}]
    shop = stage_tables(
        wc_order_product_lookup=(*WOOCOMMERCE, lines),
        wc_orders=("id,customer_id,status", "{order},{cashier},wc-completed", orders),
    )
    assert (list_pairs(shop), shop.input_spec.columns["status"]) == ([*EXPECTED, (None, "9")], ("status",))


@pytest.mark.parametrize(
    "cells",
    [
        ("2× Tee, blue, 1× Cap", "1× Cap"),
        ("Tee, blue x 2; Cap x 1", "Cap x 1"),
        ("Tee, blue (2), Cap (1)", "Cap (1)"),
        ("2X Tee, blue + 1X Cap", "1X Cap"),
        ("Tee, blue [2]; Cap [1]", "Cap [1]"),
    ],
)
def test_cell_with_quantities_becomes_one_row_for_each_item(read, cells):
    shop = read("customer,date,Product(s)" + "".join(f'\nc,2024-03-01,"{cell}"' for cell in cells)).run_audit()
    assert [(purchase[1], purchase[3]) for purchase in shop.parsed_purchases] == [
        ("Tee, blue", 2),
        ("Cap", 1),
        ("Cap", 1),
    ]


def test_magento_bundle_loses_the_skus_of_its_children(read):
    rows = ["1,,KIT-A-A-B", "2,1,A", "3,1,B", "4,,FIXED", "5,4,A", "6,,T-S", "7,6,T-S"]
    shop = read("item_id,parent_item_id,sku,created_at,customer_id" + "".join(f"\n{row},2024-03-01,c" for row in rows))
    assert [purchase[1] for purchase in shop.parsed_purchases] == ["KIT-A", "FIXED", "T-S"]


def test_archived_and_draft_products_are_not_eligible(write, staged, directory):
    write("customer,sku,date" + "".join(f"\nc,{sku},2024-03-01" for sku in "ABCD"))
    rows = ["copy,Copy,C,draft", "tee,Tee,A,archived", "tee,,B,", "cap,Cap,C,active", "new,New,E,draft"]
    write("\n".join(["Handle,Title,Variant SKU,Status", *rows]), "products_export.csv")
    rules = dict(staged(directory).fetch_table("article_rules", "article_id, removed_by"))
    assert sorted(article for article, rule in rules.items() if rule is None) == ["C", "D"]


def test_embedding_value_beyond_float_range_is_nan(write, staged, directory):
    write("customer,sku,date\nc,a,2024-03-01")
    duckdb.sql(f"copy (select 'a' as sku, [1e300, 0.5]::double[] as look) to '{directory}/products.parquet'")
    assert staged(directory).fetch_column("catalogue", "look::varchar") == ["[nan, 0.5]"]


def test_julian_day_is_a_time_and_open_amount_is_a_fee(read):
    shop = read("customer,item,date\nc,Tee,2460371.25\nc,Custom Amount,2460371.25")
    assert (shop.parsed_purchases[0][2], shop.ledger) == ("2024-03-01 18:00:00", {"kept": 1, "fees": 1})
