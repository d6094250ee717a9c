"""--with, --columns, --where and --cold-start."""

import shlex
from collections import Counter
from datetime import date
from pathlib import Path

import pytest
from exports.exported import read_customers, read_export
from shops import ARTICLES, CUSTOMERS, LOG, LOG_CUTOFF, collect_lists, fetch_column, run_cli, write_csv, write_orders

import hmrec

CONSENTING = {customer for customer, row in CUSTOMERS.items() if row["consent"] == "yes"}


def test_with_adds_columns_of_both_files_in_every_layout(built):
    options = {"with_columns": "margin,age", "where": "consent = 'yes'"}
    rows = read_export(built.export("long.csv", **options))
    assert {row["customer_id"] for row in rows} == CONSENTING
    assert all(row["margin"] == str(ARTICLES[row["article_id"]]["margin"]) for row in rows)
    assert all(float(row["age"]) == CUSTOMERS[row["customer_id"]]["age"] for row in rows)
    assert [int(row["rank"]) for row in rows[:24]] == [*range(1, 13)] * 2

    wide = read_export(built.export("wide.parquet", "wide", **options))[0]
    assert list(wide)[:5] == ["customer_id", "article_id_1", "name_1", "margin_1", "article_id_2"]
    assert wide["margin_2"] == ARTICLES[wide["article_id_2"]]["margin"]
    nested = read_export(built.export("nested.jsonl", **options))[0]
    assert all(slot["margin"] == ARTICLES[slot["article_id"]]["margin"] for slot in nested["recommendations"])
    kaggle = read_export(built.export("submission.csv", **options))[0]
    assert kaggle["margin"].split() == [str(ARTICLES[article]["margin"]) for article in kaggle["prediction"].split()]


def test_columns_chooses_orders_and_renames(built):
    run_cli(
        f"export mail.csv --columns 'Opt in=consent,name_2,Colour=colour_1' --columns customer_id --out {built.out}"
    )
    rows, lists = read_export("mail.csv"), collect_lists(built)
    assert list(rows[0]) == ["Opt in", "name_2", "Colour", "customer_id"]
    assert [tuple(row.values()) for row in sorted(rows, key=lambda row: row["customer_id"])] == [
        (row["consent"], ARTICLES[lists[customer][1]]["name"], ARTICLES[lists[customer][0]]["colour"], customer)
        for customer, row in CUSTOMERS.items()
    ]
    long = read_export(built.export("long.csv", columns={"Id, quoted": "customer_id", "=SKU": "article_id"}))
    assert (list(long[0]), len(long)) == (["Id, quoted", "'=SKU"], 160 * 12)
    similar = read_export(built.export("similar.csv", lists="similar", columns=["to=related_id", "from=article_id"]))
    assert list(similar[0]) == ["to", "from"]


def test_columns_keeps_what_lift_and_exclude_sent_read(shop):
    Path("sent").mkdir()
    result = shop.build(rules={"exclude_sent": ["sent"]})
    before = collect_lists(result)
    assert list(read_export(result.export("mail.csv", columns="age", holdout=0.2))[0]) == [
        "age",
        "customer_id",
        "is_holdout",
    ]
    rows = read_export(result.export("sent/mail.csv", columns="name_1,name_2"))
    assert list(rows[0]) == ["name_1", "name_2", "customer_id", "article_id_1", "article_id_2"]
    after = collect_lists(shop.build(rules={"exclude_sent": ["sent"]}))
    assert all(set(before[customer][:3]) & set(after[customer]) == {before[customer][2]} for customer in before)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--with margn", "margin"),
        ("--columns nme_1", "There is no column 'nme'"),
        ("--columns name_13", "no column 'name_13'"),
        ("--columns name_1 --format long", "no column 'name_1'"),
        ("--columns A=age,a=consent", "twice"),
        ("--columns =age", "HEADER=NAME"),
        ("--columns is_holdout=age --holdout 10%", "Choose another header"),
        ("--where 'consnt = 1'", "consent, days_since_last_purchase, purchase_count"),
        ("--where 'true; select 1'", "one condition"),
        ("--lists similar --with margin", "customers' lists only"),
        ("--max-shrink 1", "goes with --table"),
    ],
)
def test_invalid_option_is_refused_and_writes_nothing(built, options, message):
    assert message in run_cli(f"export new/mail.csv {options} --out {built.out}", status=2).stderr
    assert not list(Path().iterdir())


def test_where_knows_recency_and_purchase_count(built):
    counts, last_days = Counter(row[0] for row in LOG), {customer: day for customer, _, day in LOG}
    expected = {
        customer for customer, day in last_days.items() if (LOG_CUTOFF - day).days > 10 and counts[customer] >= 12
    }
    where = "days_since_last_purchase > 10 and purchase_count >= 12"
    rows = read_export(built.export("lapsed.csv", where=where, with_columns="purchase_count"))
    assert {row["customer_id"]: int(row["purchase_count"]) for row in rows} == {key: counts[key] for key in expected}
    assert len(expected) > 5
    assert read_customers(built.export("lapsed.csv", where=f"{where} and consent = 'yes'")) == expected & CONSENTING
    assert set(fetch_column(built.audience("a00", where=where), "customer_id")) == expected


def test_customer_outside_the_customers_file_meets_no_condition_on_its_columns():
    log = write_orders("log.csv", [(customer, "hat", "2024-01-01") for customer in ("ann", "bob", "bob")])
    customers = write_csv("customers.csv", "customer_id,unsubscribed", [("ann", "no"), ("cat", "no")])
    result = hmrec.Project(log, customers=customers).build(recipe="repurchase")
    assert read_customers(result.export("a.csv", where="unsubscribed is distinct from 'yes'")) == {"ann", "cat"}
    assert read_customers(result.export("a.csv", where="purchase_count > 0")) == {"ann", "bob"}
    assert read_customers(result.export("a.csv", where="days_since_last_purchase is null")) == {"cat"}


def test_name_that_is_taken_gets_a_prefix():
    log = write_orders("log.csv", [("ann", "hat", "2024-01-01")])
    customers = write_csv("customers.csv", "customer_id,name,source", [("ann", "Ann", "fair")])
    result = hmrec.Project(log, customers=customers).build(recipe="repurchase")
    (row,) = read_export(result.export("a.csv", with_columns="source,customer.name"))
    assert (row["source"], row["customer_source"], row["customer_name"]) == ("repurchase", "fair", "Ann")
    assert read_export(result.export("a.csv", columns="To=customer.name,source")) == [
        {"To": "Ann", "source": "repurchase"}
    ]


def test_reason_names_only_what_the_customer_bought(built):
    bought = {(customer, ARTICLES[article]["name"]) for customer, article, _ in LOG}
    rows = read_export(built.export("mail.csv", with_columns="reason", cold_start=True))
    causes = [(row, row["reason"].removeprefix("Because you bought ")) for row in rows]
    for row, cause in causes:
        if cause == row["reason"]:
            assert cause in ("A best seller", "Picked for you")
        else:
            assert (row["customer_id"], cause) in bought
        assert (cause == row["name"]) == ((row["customer_id"], row["name"]) in bought)
    assert sum(cause not in (row["reason"], row["name"]) for row, cause in causes) > 100


def test_price_is_the_usual_recent_one():
    sales = [("ann", "hat", date(2024, 1, day), 20) for day in range(1, 30)]
    sales += [("bob", "hat", date(2024, 3, day), price) for day, price in ((1, 4.95), (2, 4.95), (3, 4.95), (4, 1))]
    sales += [("", article, date(2024, 3, 5), 9.5) for article in ("hat", "cap") for _ in range(9)]
    result = hmrec.Project(write_csv("log.csv", "customer_id,article_id,date,price", sales)).build(recipe="popular")
    rows = read_export(result.export("mail.csv", with_columns="price"))
    assert {row["article_id"]: row["price"] for row in rows} == {"hat": "4.95", "cap": "9.5"}


def test_cold_start_list_has_no_customer(built):
    for options in ("", "--where 'age > 60' --with margin --holdout 50%"):
        rows = read_export(shlex.split(run_cli(f"export site.csv --cold-start {options} --out {built.out}").stdout)[0])
        assert [row["article_id"] for row in rows if not row["customer_id"]] == fetch_column(
            built.recommend(), "article_id"
        )


def test_long_list_is_exported_wide():
    log = write_orders("log.csv", [(f"c{number % 20}", f"a{number}", "2024-01-01") for number in range(600)])
    result = hmrec.Project(log).build(recipe="repurchase", k=500)
    rows = read_export(result.export("wide.csv", "wide"))
    lists = {row["customer_id"]: [row[f"article_id_{rank}"] for rank in range(1, 501)] for row in rows}
    assert lists == collect_lists(result)
