"""What counts as a purchase: events, statuses and fees."""

import pytest
from staging import format_as_csv

from hmrec.errors import DataError


def format_log(column, values, customer=None):
    """Return a log with one row per value, whose article is its index."""
    rows = [[customer or f"c{position}", position, "2024-03-01", value] for position, value in enumerate(values)]
    return format_as_csv([["customer", "sku", "date", column], *rows])


def list_purchased(shop):
    return [int(article) for article, reason in shop.fetch_table("log_lines", "article_id, reason") if not reason]


@pytest.mark.parametrize(
    ("column", "values", "purchases"),
    [
        ("event", ["view", "transaction", "addtocart", "something_new", ""], [1]),
        ("Aktion", ["Ansicht", "Kauf"], [1]),
        ("what", ["pv", "buy", "fav", "checkout"], [1]),
        ("kind", ["Sale", "Return", "Sale"], [0, 2]),
        ("status", ["viewed", "purchased"], [1]),
        ("purchased", ["0", "1", "0"], [1]),
        ("event", ["Cartwright Quartet", "Hamlet, preview", "The Return", "The Purchase"], [0, 1, 2, 3]),
        ("price_type", ["Sale", "Regular", "Sale"], [0, 1, 2]),
        ("source", ["search", "click", "wishlist"], [0, 1, 2]),
        ("remark", ["buy", "", "", "", "", ""], [0, 1, 2, 3, 4, 5]),
    ],
)
def test_only_purchase_events_count(read, column, values, purchases):
    shop = read(format_log(column, values))
    assert list_purchased(shop) == purchases
    assert shop.input_spec.columns.get("event") == (None if len(purchases) == len(values) else (column,))


def test_other_events_have_a_kind(read):
    shop = read(format_log("event_type", ["purchase", "view_item", "AddToCart", "like", "remove_from_cart", "refund"]))
    assert sorted(shop.fetch_table("events", "line, kind")) == [(2, "view"), (3, "cart"), (4, "wish"), (5, "other")]
    assert shop.ledger == {"kept": 1, "other_events": 4, "returns": 1}


def test_ambiguous_events_are_resolved_by_a_setting(read):
    text = format_log("behavior_type", "1141")
    with pytest.raises(DataError, match=r"'behavior_type'.*'1' \(3\), '4' \(1\).*purchase_events=.*--column event="):
        read(text)
    assert list_purchased(read(text, purchase_events=["4"])) == [2]
    assert list_purchased(read(text, columns={"event": ""})) == [0, 1, 2, 3]
    with pytest.raises(DataError, match="no column with the values of purchase_events"):
        read(format_log("colour", ["red"]), purchase_events=["4"])


@pytest.mark.parametrize(
    ("column", "values", "purchases"),
    [
        ("Statut de la commande", ["Annulée", "Terminée", "Brouillon", "En cours"], [1, 3]),
        ("progress", ["ordered", "shipped", "cancelled", "returned", "shipped"], [0, 1, 4]),
        ("status", ["", "cancelled", ""], [0, 2]),
        ("cancelled_at", ["2024-03-02 10:00", "", "0000-00-00 00:00:00"], [1, 2]),
        ("Returned", ["No", "Yes"], [0]),
        ("refunded_at", ["", "2024-03-09", ""], [0, 2]),
        ("return_date", ["2024-03-08", "2024-03-09", ""], [0, 1, 2]),
        ("Cantidad devuelta", ["0", "1"], [0]),
        ("is_deleted", ["0", "1"], [0]),
        ("state", ["done", "cancel"], [0]),
        ("status", ["Active", "Expired", "Cancelled"], [0, 1, 2]),
        ("status", ["New", "Returning"], [0, 1]),
        ("membership_status", ["paid", "cancelled"], [0, 1]),
    ],
)
def test_withdrawn_orders_do_not_count(read, column, values, purchases):
    assert list_purchased(read(format_log(column, values))) == purchases


def test_status_that_differs_within_a_customer_is_the_orders(read):
    assert list_purchased(read(format_log("status", ["Active", "Cancelled"], customer="c"))) == [0]


@pytest.mark.parametrize(
    ("column", "table", "key"), [("status_id", "order_statuses", "id"), ("order_status_id", "oc_order_status", None)]
)
def test_status_codes_are_classified_by_their_lookup_table(write, staged, directory, column, table, key):
    write(format_log(column, "1231"))
    write(f"{key or column},name\n1,Complete\n2,Canceled\n3,Refunded\n", f"{table}.csv")
    assert staged(directory).ledger == {"kept": 2, "cancelled": 1, "returns": 1}


def test_statuses_are_reported_and_configurable(read):
    rows = ["a,2024-03-01,closed,paid", "a,2024-03-02,closed,refunded", "b,2024-03-01,open,paid"]
    text = "sku,date,order_status,payment_status,customer" + "".join(f"\n{row},c" for row in rows)
    shop = read(text)
    assert shop.input_spec.notices[0].startswith(
        "Statuses counted: 'closed' (2), 'paid' (2), 'open' (1). Returns: 'refunded'"
    )
    assert shop.fetch_table("returns", "line, is_refunded_line") == [(2, True)]
    assert read(text, purchase_statuses=["Closed"]).ledger == {"kept": 2, "cancelled": 1}
    assert read(text, columns={"status": ""}).ledger == {"kept": 3}


FEES = """customer,sku,date,Description
c,POST,2024-03-01,POSTAGE
c,POST,2024-03-01,
c,1,2024-03-01,Brass carriage clock
,1,2024-03-02,adjustment
c,,2024-03-01,Tip
c,2,2024-03-01,Engraving
"""


def test_open_amount_is_a_fee_in_other_languages(read):
    names = ["Tee", "Monto personalizado", "Importo personalizzato", "Montant personnalisé", "Aangepast bedrag"]
    shop = read("customer,date,item" + "".join(f"\nc,2024-03-01,{name}" for name in names))
    assert shop.ledger == {"kept": 1, "fees": 4}


@pytest.mark.parametrize("column", ["line_type", "Order Item Type"])
def test_line_type_marks_fees(read, column):
    shop = read(format_log(column, ["line_item", "shipping", "Tax", "coupon", "service", "fee", ""]))
    assert (list_purchased(shop), shop.ledger) == ([0, 4, 6], {"kept": 3, "fees": 4})


def test_not_fees_overrides_the_line_type(read):
    log = format_log("line_type", ["product", "shipping", "fee"])
    assert list_purchased(read(log, not_fees=["2"])) == [0, 2]
    assert list_purchased(read(log, not_fees=["*"])) == [0, 1, 2]


@pytest.mark.parametrize(
    ("column", "values", "omitted"),
    [
        ("is_valid", ["1", "0", "1", ""], [1]),
        ("valid", ["True", "False", "True"], [1]),
        ("valid", ["2025-01-01", "2026-01-01", "0"], []),
        ("test", ["true", *["false"] * 11], [0]),
        ("test", ["1", *[""] * 11], [0]),
        ("test", ["1", "0", "0", "0"], []),
    ],
)
def test_flags_of_test_and_invalid_orders(read, column, values, omitted):
    assert sorted(set(range(len(values))) - set(list_purchased(read(format_log(column, values))))) == omitted


def test_line_refunded_in_full_by_amount_is_a_return(read):
    refunds = ["", "0.00", "5.00", "$25.00", "-25", '"25,00"']
    rows = "".join(f"\nc,{index},2024-03-01,2,12.5,{refund}" for index, refund in enumerate(refunds))
    assert read(f"customer,sku,date,qty,price,refund_amount{rows}").ledger == {"kept": 3, "returns": 3}


def test_fees_are_counted_reported_and_overridable(read):
    shop = read(FEES)
    assert (list_purchased(shop), shop.ledger) == ([1, 2], {"kept": 2, "fees": 4})
    assert "fees: 'POST' (1), 'POSTAGE' (1), 'Tip' (1), 'adjustment' (1)." in shop.fetch_problems("rejected")
    assert [row[1] for row in read(FEES, fees=["2"], not_fees=["POST"]).purchases] == ["POST", "POST", "1"]
    assert "fees" not in read(FEES, not_fees=["*"]).ledger


def test_catalogue_names_fees_and_goods(write, staged, directory):
    write("customer,sku,date\nc,900,2024-03-01\nc,TIP,2024-03-01\n")
    write("sku,name\n0900,Versandkosten\n0901,Gift wrap fee\nTIP,Cue tip\n", "products.csv")
    shop = staged(directory)
    assert (shop.fetch_column("article_codes", "article_id"), shop.ledger) == (["TIP"], {"kept": 1, "fees": 1})


def test_article_named_like_a_fee_is_kept(write, staged, directory):
    write("customer,sku,date\nc,1,2024-03-01\nc,2,2024-03-01\nc,3,2024-03-01\n")
    dresses = "".join(f"d{number},Rome,Dress\n" for number in range(9))
    write(f"sku,name,category\n1,Porto,Dress\n2,Porto,Service\n3,Postage,Dress\n{dresses}", "products.csv")
    assert list_purchased(staged(directory)) == [1]
