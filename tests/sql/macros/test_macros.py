"""The macros that read a shop's words and values, each on a table of examples."""

import duckdb
import pytest

from hmrec.pipeline.variables import load_registry
from hmrec.settings import Settings


@pytest.fixture(scope="module")
def results():
    """What an expression of `text` gives for each of some texts."""
    with duckdb.connect() as connection:
        for macro in load_registry(Settings()).macros.values():
            connection.execute(macro)
        sql = "select text, {} from unnest(?::varchar[]) as given (text)"
        yield lambda expression, texts: dict(connection.execute(sql.format(expression), [list(texts)]).fetchall())


def invert_groups(groups):
    return {text: meaning for meaning, texts in groups.items() for text in texts.split(";")}


EVENTS = {
    "purchase": "purchase;Purchased;buy;transaction;in_app_purchase;Order Completed;placeOrder;Kauf;achat;compra",
    "sale": "order;Sale;Verkauf",
    "return": "refund;Return;Retoure;Credit note",
    "view": "view;pv;view_item;page_view;pageview;Product Viewed;click;detail-page-view;Ansicht",
    "cart": "cart;addtocart;add_to_basket;AddToCart;Add to bag;Warenkorb",
    "wish": "fav;like;add_to_wishlist;Favourite",
    "other": "begin_checkout;checkout;remove_from_cart;view_cart;search;session_start",
    None: "Cartwright Quartet;Hamlet, preview;The Return;Buy now, pay later;Purchase order;Bag",
}
STATUSES = {
    "cancelled": "Canceled;voided;Storniert;Annulée;Cancelado;Annullato;Geannuleerd;Anulowane"
    ";Cancelled by customer;unavailable",
    "failed": "wc-failed;Expired;Declined;Fehlgeschlagen",
    "unfinished": "draft;wc-checkout-draft;wc-pending;Pending payment;pending_payment;Entwurf;Incomplete;cart",
    "returned": "refunded;wc-refunded;Returned;Rückerstattet;Remboursée;Shipped - Returning to Seller",
    "counted": "paid;Completed;partially_refunded;Teilweise erstattet;Not Returned;Refund denied;Entregue",
    "customer": "Active;inactive;Gold;Returning",
    None: "pending;wc-on-hold;unpaid;unfulfilled;Non-refundable;Married",
}
FEES = {
    True: "Tip;Tip 10%;POSTAGE;DOTCOM POSTAGE;Next Day Carriage;PACKING CHARGE;Bank Charges;Manual;AMAZON FEE;P&P"
    ";Adjust bad debt;Manual adjustment;Discount;Shipping & Handling;Standard Shipping (UK);Shipping to Norway"
    ";Shipping - Zone 1;Delivery charge;Shipping Protection;Versandkosten DHL;Frais de port;Gastos de envío;Trinkgeld"
    ";Nachnahmegebühr;Spese di spedizione;Verzendkosten;Postage and packing;shipping_fee",
    False: "Brass carriage clock;Q-Tip;Packing cubes;Postage stamp print;Delivery van;Service Manual;Coffee;Toffee"
    ";Manual coffee grinder;Tips for teachers;Felt tip;Express Carriage;Quick Charge;Shipping container model;Post"
    ";Free shipping-Lovely Vintage Crystal Hair Clips;Free shipping - vintage crystal peacock hair clips;Freight train"
    ";Gift card;Standard;Packing tape;Discount voucher book;Porto tawny;Zahnfee;Service",
}


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("event_kind(plain_words(text))", invert_groups(EVENTS)),
        ("status_kind(plain_words(text))", invert_groups(STATUSES)),
        ("is_fee('1', text)", invert_groups(FEES)),
        ("is_fee(text, null)", invert_groups({True: "POST;SHIPPING;Tip;BANK CHARGES", False: "M;POSTER;TIP-12;0900"})),
        (
            "is_set(text)",
            invert_groups({True: "1;TRUE;Yes;ja;2024-03-01 10:00", False: "0;No;NULL;0000-00-00 00:00:00"}),
        ),
        (
            "in_stock(text)",
            invert_groups({True: "3;0,5;10+;yes;instock", False: "0;0.0;-2;No;outofstock;Sold out;#DIV/0!;NaN"}),
        ),
        ("folded_id(text)", {"Ann@X.se": "ann@x.se", "Ann": "Ann"}),
        ("is_among(text, ['a'])", {"a": True, "b": False, None: False}),
        ("finite(text::double)", {"1.5": 1.5, "inf": None, "nan": None}),
        ("parse_vector(text)", {"[0.5, 2]": [0.5, 2], "[ 0.5 -1. ]": [0.5, -1], '["0.5"]': [0.5], "[1, x]": None}),
        ("list_ids(text)", {"a  b": ["a", "b"], "['a', 'b']": ["a", "b"], '["a, b", 1]': ["a, b", "1"], "[]": []}),
        ("without_apostrophe(text)", {"'=1": "=1", "'-a": "-a", "'a": "'a"}),
        (
            "english_month(text, ['mar', 'mars'], ['March', 'March'])",
            {"mardi 5 mars 2024": "mardi 5 March 2024", "5-mar-24": "5-March-24", "5 May 2024": "5 May 2024"},
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_macros(results, expression, expected):
    assert results(expression, expected) == expected
