"""The `-- publish:` and `-- cache:` header lines."""

import pytest
from shops import Row, build_lists, create_project, list_computed_nodes, write_log, write_model

LOG = [Row("x", "a", 1), Row("y", "b", 2)]


@pytest.mark.parametrize(("header", "expected"), [("", "BASE TABLE"), ("-- publish: view\n", "VIEW")])
def test_publish_selects_the_form_of_a_standalone_model(header, expected):
    write_log(LOG)
    write_model("sold.sql", header + "select distinct article from {{ ref('sales') }}")
    query = "select table_type from information_schema.tables where table_schema = 'coded' and table_name = 'sold'"
    with create_project().build(recipe="popular") as result:
        assert result.sql(query).fetchall() == [(expected,)]


@pytest.mark.parametrize(
    ("header", "expected"), [("", {"total", "doubled"}), ("-- cache: content\n", {"total"})], ids=["default", "content"]
)
def test_content_cache_stops_at_unchanged_rows(header, expected):
    write_log(LOG)
    write_model("doubled.sql", "select 2 * n as n from {{ ref('total') }}")
    for expression in ("count(*)", "count(article)"):
        write_model("total.sql", f"{header}select {expression} as n from {{{{ ref('sales') }}}}")
        build_lists(recipe="popular")
    assert list_computed_nodes() & {"total", "doubled"} == expected


def test_cache_never_runs_in_every_build():
    write_log(LOG)
    write_model("total.sql", "-- cache: never\nselect count(*) as n from {{ ref('sales') }}")
    build_lists(recipe="popular")
    build_lists(recipe="popular")
    assert "total" in list_computed_nodes()
