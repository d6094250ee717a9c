"""What `init` pins, and the checks against the published build."""

import tomllib

import pytest

import hmrec
from hmrec.errors import AuditError, DataError


def build_project(source, **settings):
    with hmrec.Project(source, recipe="popular", **settings).build() as result:
        return result.run


def test_init_pins_tables_and_joins(write, directory):
    write("order_id,sku\n1,A1", "order_items_2024.csv")
    write("id,customer,date\n1,c,2024-03-01", "orders.csv")
    write("id,title\nA1,Tee", "shop_products.csv")
    config = tomllib.loads(hmrec.Project(directory).init().read_text())
    assert config["tables"] == {"log": "order_items", "orders": "orders", "articles": "shop_products"}
    assert config["joins"] == {"orders": "id", "articles": "id"}

    write("order_id,sku\n1,B1", "order_items_2025.csv")
    write("sku,name\nA1,Other", "products.csv")
    write("customer,sku,date\nd,Z,2024-03-01", "sales_targets.csv")
    with hmrec.Project(recipe="popular").build() as result:
        assert result.sql("select article_id, name from catalogue order by 1").fetchall() == [
            ("A1", "Tee"),
            ("B1", None),
        ]


def test_changed_reading_stops_the_build_until_it_is_named(write, directory):
    write("customer,item,date\nc,Tee,2024-03-01")
    write("item,category\nTee,Tops", "products.csv")
    build_project(directory)
    write("customer,item,sku,date,price\nc,Tee,T1,2024-03-01,2")
    (directory / "products.csv").unlink()
    with pytest.raises(DataError) as error:
        build_project(directory)
    assert "the article was the column 'item' and would be 'sku'" in str(error.value)
    assert 'once with --set tables.articles= --column "article=sku" --column "category=".' in str(error.value)
    assert hmrec.Result().run["columns"]["article"] == ["item"]
    build_project(directory, tables={"articles": ""}, columns={"article": "sku", "category": ""})
    assert build_project(directory)["columns"]["article"] == ["sku"]


def test_log_that_loses_its_customers_fails_the_gate(write):
    def write_log(*customers):
        rows = (
            f"\n{customer and customer + str(index)},a,2024-03-0{day}"
            for day, customer in enumerate(customers, 1)
            for index in range(30)
        )
        return write("customer_id,sku,date" + "".join(rows))

    build_project(write_log("c", "d"))
    with pytest.raises(AuditError, match="30 purchases have a customer in the column 'customer_id', and 60 had"):
        build_project(write_log("c", ""))
    with pytest.raises(AuditError, match="0 of the 30 new purchases have a customer"):
        build_project(write_log("c", "d", ""))
    assert build_project(write_log("c", "d", ""), audits={"max_shrink": 1})["ledger"]["guests"] == 30


def test_deny_file_that_matches_nothing_fails_its_audit(read, write):
    log = "customer,sku,date\nc,a,2024-03-01\nc,POST,2024-03-01"
    for ids, problem_count in {"x\ny": 1, "x\na": 0, "POST": 0}.items():
        shop = read(log, rules={"deny": write(ids, "deny.txt")})
        assert len(shop.fetch_table("deny_file_matches")) == problem_count
