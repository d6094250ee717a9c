import inspect

import duckdb
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from shops import ARTICLES, LOG, collect_lists, write_orders

import hmrec

COLUMNS = dict(zip(["customer_id", "article_id", "date"], map(list, zip(*LOG, strict=True)), strict=True))


@pytest.fixture(scope="module")
def from_file(tmp_path_factory):
    directory = tmp_path_factory.mktemp("from_file")
    shop = hmrec.Project(write_orders(directory / "log.csv"), directory / "build", config="")
    return collect_lists(shop.build(recipe="repurchase"))


@pytest.mark.parametrize(
    "frame", [pd.DataFrame, pl.DataFrame, pa.table, lambda columns: duckdb.from_arrow(pa.table(columns))]
)
def test_frame_gives_the_lists_of_its_file(from_file, frame):
    assert collect_lists(hmrec.Project(frame(COLUMNS)).build(recipe="repurchase")) == from_file


def test_data_frames_as_input_and_output():
    articles = pd.DataFrame([{"article_id": key, **row} for key, row in ARTICLES.items()])
    shop = hmrec.Project(pd.DataFrame(COLUMNS), articles=articles, recipe="repurchase", cutoff="2024-03-04")
    result = shop.build(rules={"where": "colour = 'red'"})
    lists = result.recommendations.df()
    assert list(lists.columns) == ["customer_id", "rank", "article_id", "score", "source"]
    assert set(lists.merge(articles)["colour"]) == {"red"}
    assert result.recommend("c001").pl()["rank"].to_list() == list(range(1, 13))
    assert shop.settings.rules.where is None
    assert 0 < shop.score(lists).map["lists"] < shop.evaluate().map["repurchase"]


def test_result_keeps_its_build_when_another_is_published(shop):
    first = shop.build(k=2)
    second = shop.build(k=3)
    assert (len(first.recommend("c001")), len(second.recommend("c001"))) == (2, 3)
    assert len(first.explain("c001").articles) == 2


def test_notices_are_logged(shop, caplog):
    shop.build(k=100)
    assert "160 lists have fewer than 100 articles" in caplog.text


def test_notebook_shows_text_as_text():
    log = write_orders("log.csv", [("<b>ann</b>", "<script>", "2024-01-01")])
    result = hmrec.Project(log).build(recipe="repurchase")
    for page in (result._repr_html_(), result.explain("<b>ann</b>")._repr_html_()):
        assert "&lt;script&gt;" in page
        assert "<script>" not in page


def test_public_methods_have_signatures_that_tools_can_read():
    for kind in (hmrec.Project, hmrec.Result):
        for name, method in inspect.getmembers(kind, inspect.isfunction):
            assert inspect.signature(method).parameters, name
