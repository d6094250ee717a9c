"""The exports of well-known shop systems, each recognised by columns that only it has."""

from dataclasses import dataclass, field
from functools import lru_cache

from hmrec.inputs.column_aliases import split_words
from hmrec.inputs.readers.headers import normalize_name


@dataclass(frozen=True)
class System:
    all_of: set[str] = field(default_factory=set)
    one_of: set[str] = field(default_factory=set)
    names: dict[str, tuple[str, ...]] = field(default_factory=dict)
    """The columns of a role, best first, where the usual names would mislead."""
    template: str | None = None
    """If it takes more than renaming: the SQL in sql/staging/systems/_TEMPLATE.sql."""
    extras: dict[str, tuple[str, ...]] = field(default_factory=dict)
    """The further columns that this SQL reads, each with its possible names."""
    completes: str | None = None
    """The role that another column fills in where its own is empty, so that it is not verified."""
    nested: dict[str, str] = field(default_factory=dict)
    """The roles that this SQL takes from a column `items`, each with its field there."""
    totals: frozenset[str] = frozenset()
    """Columns that sound like a unit's price and hold the line's total."""
    first_row_only: frozenset[str] = frozenset()
    """Columns that stand only on the first row of an order or a product."""
    has_no_lines: bool = False
    """It has one row for each order, though a column lists the articles."""
    customer_keys: tuple[str, ...] = ()
    """The only columns of a customers file that have the ids of its `customer_id`."""
    customer_advice: str = ""


LOOKUP_IDS = (
    "The log has the customer ids of WooCommerce's wc_customer_lookup, which differ from WordPress's user ids. Give "
    "that table as the customers file."
)
SYSTEMS = (
    System(  # Shopify's orders
        {"name", "createdat", "lineitemquantity"},
        {"lineitemname", "lineitemsku"},
        {"customer": ("email",), "article": ("lineitemsku", "lineitemname"), "order": ("name",)},
        completes="article",
        first_row_only=split_words("financialstatus cancelledat"),
    ),
    System(  # Shopify's products
        {"title"},
        {"variantsku", "urlhandle", "option1value"},
        {"category": ("type", "producttype", "productcategory"), "product": ("handle", "urlhandle")},
        first_row_only=split_words(
            "title bodyhtml description vendor productcategory type producttype tags published status giftcard "
            "imagesrc option1name option2name option3name"
        ),
    ),
    System(
        {"productid", "customerid", "datecreated"},
        {"productqty", "productnetrevenue"},
        template="woocommerce",
        customer_keys=("customer_id",),
        customer_advice=LOOKUP_IDS,
    ),
    System(  # WooCommerce's wc_order_stats
        {"customerid", "datecreated", "numitemssold"},
        {"totalsales", "nettotal"},
        customer_keys=("customer_id",),
        customer_advice=LOOKUP_IDS,
    ),
    System(  # WooCommerce's wc_orders
        {"customerid", "datecreatedgmt"},
        {"billingemail", "totalamount"},
        {"time": ("datecreatedgmt",)},
        customer_keys=("user_id", "id"),
        customer_advice="The log has WordPress's user ids, which are the ID of wp_users.",
    ),
    System({"saledate", "orderid"}, {"numberofitems"}, has_no_lines=True),  # Etsy's orders
    System({"sku"}, {"emailbilling", "quantityrefund"}, {"article": ("sku",)}),  # WooCommerce's plug-in
    System(
        {"sku"},
        {"qtyordered", "parentitemid"},
        {"article": ("sku",), "name": ("name",), "quantity": ("qtyordered",)},
        "magento",
        {"line_id": ("itemid",), "parent_line": ("parentitemid",)},
    ),
    System(
        {"eventname", "eventtimestamp"},
        {"userpseudoid", "items"},
        {"customer": ("userid", "userpseudoid"), "time": ("eventtimestamp",)},
        "ga4",
        {
            "visitor": ("userpseudoid",),
            "items": ("items",),
            "ecommerce": ("ecommerce",),
            "transaction_id": ("ecommercetransactionid", "transactionid"),
        },
        completes="customer",
        nested={
            "article": "item_id",
            "quantity": "quantity",
            "price": "price",
            "name": "item_name",
            "category": "item_category",
        },
    ),
    System(  # Amazon's seller reports
        {"sku", "purchasedate", "itemprice"},
        {"amazonorderid", "orderitemid", "quantitypurchased", "quantityshipped", "asin"},
        {"customer": ("buyeremail",), "article": ("sku",), "order": ("amazonorderid",)},
        totals=split_words("itemprice"),
    ),
)
PRODUCT_KINDS = split_words(
    "simple configurable bundle grouped virtual downloadable giftcard variable variation external"
)
"""What Magento and WooCommerce call a product's type. It says how the product is sold, and is no category."""


@lru_cache(maxsize=1024)
def detect_system(columns: tuple[str, ...]) -> System:
    names = {normalize_name(column) for column in columns}
    return next((system for system in SYSTEMS if system.all_of <= names and system.one_of & names), System())
