"""Every export runs the export models that the build stored, the user's copies included."""

import sqlite3
import tarfile
from contextlib import closing
from pathlib import Path

import pytest
from exports.exported import read_customers, read_export
from shops import CUSTOMERS, fetch_column, run_cli, write_csv, write_model
from store.freeze import FROZEN

import hmrec

CONSENTING = {customer for customer, row in CUSTOMERS.items() if row["consent"] == "yes"}
CUSTOMERS_OF_0_2_0 = """
-- kind: view
select
    customer,
    codes.customer_id,
    {% for name, sql in export.customer_columns.items() %}
    {{ sql }} as {{ name | identifier }},
    {% endfor %}
from {{ ref('everybody') }}
left join {{ ref('customer_codes') }} as codes using (customer)
left join {{ ref('customer_details') }} as details using (customer)
where if(customer = -1, {{ export.cold_start }}, {{ export.chosen }}) and details.consent = 'yes'
"""


@pytest.mark.parametrize("release", ["this", "0.2.0"])
def test_consent_filter_holds_for_every_export(shop, release):
    path = Path(run_cli("eject export_customers").stdout.strip())
    path.write_text(f"{path.read_text()}where details.consent = 'yes'" if release == "this" else CUSTOMERS_OF_0_2_0)
    result = shop.build()
    path.unlink()

    for name in ("long.csv", "submission.csv", "wide.xlsx", "lists.jsonl"):
        assert read_customers(result.export(name)) == CONSENTING
        mailed = read_customers(result.export(name, holdout=0.3, with_columns="margin,age", where="age > 0"))
        assert mailed | read_customers(name.replace(".", ".holdout.")) == CONSENTING
    assert read_customers(result.export("site.csv", cold_start=True)) == {*CONSENTING, ""}
    assert set(fetch_column(result.audience("a00"), "customer_id")) == CONSENTING
    result.export("site.sqlite", table="lists", holdout=0.3)
    with closing(sqlite3.connect("site.sqlite")) as connection:
        assert {customer for (customer,) in connection.execute("select customer_id from lists")} == CONSENTING


def test_builds_own_submission_follows_an_ejected_model():
    log = [(customer, "0108775015", "2020-09-01", 0.05, 2) for customer in ("ann", "bob")]
    write_csv("hm/transactions_train.csv", "customer_id,article_id,t_dat,price,sales_channel_id", log)
    path = Path(run_cli("eject export_customers").stdout.strip())
    path.write_text(f"{path.read_text()}where customer_id <> 'bob'")
    hmrec.Project("hm").build(recipe="popular")
    assert Path("build/submission.csv").read_text() == "customer_id,prediction\nann,0108775015\n"


def test_options_apply_to_a_model_that_the_user_rewrote(shop):
    write_model(
        "exports/named_export.sql",
        "select customer_id, article_id, 'shop/' || article_id as link from {{ ref('recommendations') }} "
        "join {{ ref('customer_codes') }} using (customer) join {{ ref('article_codes') }} using (article) "
        "where rank = 1",
    )
    result = shop.build()
    assert len(read_export(result.export("all.csv"))) == len(CUSTOMERS)
    rows = read_export(result.export("mail.csv", where="consent = 'yes'", with_columns="margin", holdout=0.3))
    assert list(rows[0]) == ["customer_id", "article_id", "link", "margin", "is_holdout"]
    assert read_customers("mail.csv") | read_customers("mail.holdout.csv") == CONSENTING


@pytest.mark.parametrize("version", [1, 2])
def test_build_of_an_earlier_release_takes_the_options(version):
    with tarfile.open(FROZEN / f"project_{version}.tar.xz") as archive:
        archive.extractall(filter="data")
    columns = "customer_id,name_1,margin_1" + (",reason_1" if version > 1 else "")
    with hmrec.Result() as result:
        path = result.export("mail.csv", columns=columns, where="consent = 'yes' and purchase_count >= 0", holdout=0.3)
    assert read_customers(path) | read_customers("mail.holdout.csv") == CONSENTING
    assert all(all(row.values()) for row in read_export(path))
