"""The cache skips what is unchanged, and never serves what is stale."""

import os
from pathlib import Path

import duckdb
import pytest
from cases import mark_slow_after
from shops import Row, build_lists, generate_log, list_computed_nodes, write_csv, write_log, write_model

LOG = [Row("x", "a", 1), Row("x", "a", 1), Row("y", "b", 1), Row("y", "c", 30), Row("x", "c", 31)]
SINGLE_ARTICLE_RECIPE = """
select customer, article, 1 as score
from {{{{ ref('customers') }}}} cross join {{{{ ref('article_rules') }}}}
where article_id = ({})
"""


def edit_preserving_mtime(path, old, new):
    """Edit a file in place, preserving its size, inode and modification time."""
    path, before = Path(path), Path(path).stat()
    path.write_bytes(path.read_bytes().replace(old.encode(), new.encode()))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert path.stat().st_size == before.st_size


def build_top_article(**settings):
    return build_lists(**{"recipe": "popular"} | settings)["x"][0]


@pytest.fixture(autouse=True)
def log(working_directory):
    write_log(LOG)


def test_log_edit_with_same_size_and_mtime_invalidates():
    assert build_top_article() == "a"
    edit_preserving_mtime("log.csv", ",a,", ",z,")
    assert build_top_article() == "z"


def test_added_or_removed_source_file_invalidates():
    write_log(LOG, "logs/1.csv")
    assert build_top_article(source="logs") == "a"
    added = write_log([Row("y", "new", 1)] * 3, "logs/2.csv")
    assert build_top_article(source="logs") == "new"
    added.unlink()
    assert build_top_article(source="logs", audits={"max_shrink": 1}) == "a"


def test_catalogue_or_rule_file_edit_invalidates():
    write_csv("articles.csv", ["article_id", "name"], [("a", "old"), ("b", "new"), ("c", "new")])
    write_csv("deny.csv", ["article_id"], [("b",)])
    settings = {"articles": "articles.csv", "rules": {"where": "name = 'new'", "deny": "deny.csv"}}
    assert build_top_article(**settings) == "c"
    edit_preserving_mtime("deny.csv", "b", "c")
    assert build_top_article(**settings) == "b"
    edit_preserving_mtime("articles.csv", "old", "new")
    assert build_top_article(**settings) == "a"


def test_setting_invalidates_only_its_readers():
    write_log(generate_log())
    lists = build_lists(recipe="product2vec")
    assert "product2vec_vectors" in list_computed_nodes()

    assert build_lists(recipe="product2vec", k=5, product2vec={"strategy": "recent"})["c0"] != lists["c0"][:5]
    assert not list_computed_nodes() & {"product2vec_vectors", "purchases", "popularity"}

    assert build_lists(recipe="product2vec", seed=1) != lists
    assert list_computed_nodes() & {"product2vec_vectors", "purchases", "popularity"} == {"product2vec_vectors"}


def test_model_macro_or_variable_edit_invalidates():
    model = write_model("recipes/mine.sql", SINGLE_ARTICLE_RECIPE.format("'b'"))
    assert build_top_article(recipe="mine") == "b"
    edit_preserving_mtime(model, "'b'", "'c'")
    assert build_top_article(recipe="mine") == "c"

    macros = write_model("_mine.sql", "{% macro pick(id) %}least({{ id }}, 'b'){% endmacro %}")
    model.write_text("{% from '_mine.sql' import pick %}" + SINGLE_ARTICLE_RECIPE.format("{{ pick(vars.id) }}"))
    assert build_top_article(recipe="mine", vars={"id": "a"}) == "a"
    assert build_top_article(recipe="mine", vars={"id": "c"}) == "b"
    edit_preserving_mtime(macros, "'b'", "'c'")
    assert build_top_article(recipe="mine", vars={"id": "c"}) == "c"


@pytest.mark.parametrize(
    ("file", "reader", "shop_wide"),
    mark_slow_after(
        2,
        [
            ("boost/one.parquet", "read_parquet('boost')", False),
            ("boost.csv", "read_csv('file://{here}/boost.csv')", True),
            ("boost.csv", "boost.csv", False),
            ("boost.csv", "read_csv('boost' || '.csv')", False),
            ("boost.csv", "query('from read_csv(''boost.csv'')')", True),
        ],
    ),
)
def test_file_read_by_sql_is_tracked(file, reader, shop_wide):
    Path(file).parent.mkdir(exist_ok=True)
    pick = f"select max(id) from {reader.format(here=Path.cwd())}"
    write_model("pick.sql", pick)
    write_model("recipes/mine.sql", SINGLE_ARTICLE_RECIPE.format("from {{ ref('pick') }}" if shop_wide else pick))
    for article in "bc":
        duckdb.sql(f"copy (select '{article}' as id, 1 as weight) to '{file}'")
        assert build_top_article(recipe="mine") == article


def test_descendant_of_uncacheable_model_is_cached_by_content():
    write_model("pick.sql", "select 'b' as id where random() < 2")
    write_model("recipes/mine.sql", SINGLE_ARTICLE_RECIPE.format("from {{ ref('pick') }}"))
    assert [build_top_article(recipe="mine"), build_top_article(recipe="mine")] == ["b", "b"]
    assert list_computed_nodes() & {"pick", "mine"} == {"pick"}
    write_model("pick.sql", "select 'c' as id where random() < 2")
    assert build_top_article(recipe="mine") == "c"
    assert list_computed_nodes() >= {"pick", "mine"}


def test_empty_cache_entry_is_recomputed():
    write_csv("deny.csv", ["article_id"], [("a",)])
    assert build_top_article(rules={"deny": "deny.csv"}) == "b"
    for entry in Path("build/.hmrec/cache").glob("*.json"):
        entry.write_bytes(b"")
    assert build_top_article(rules={"deny": "deny.csv"}) == "b"
