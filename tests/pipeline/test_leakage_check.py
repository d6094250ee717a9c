"""A user's file cannot reach rows on or after the cut-off, whatever its header says."""

from pathlib import Path

import pytest
from shops import write_model

import hmrec
from hmrec.pipeline.variables import load_registry
from hmrec.settings import Settings


def add_reference(path, name):
    path.write_text(f"{path.read_text()}\n-- {{{{ ref('{name}') }}}}\n")


@pytest.mark.parametrize(
    ("ejected", "referenced"),
    [
        ("article_rules", "ground_truth"),
        ("article_rules", "purchases"),
        ("everybody", "buyers"),
        ("catalogue", "ground_truth"),
        ("rule_columns", "ground_truth"),
        ("customer_details", "purchases"),
    ],
)
def test_reference_added_to_an_ejected_model_is_checked(shop, ejected, referenced):
    add_reference(shop.eject(ejected), referenced)
    with pytest.raises(hmrec.HmrecError, match=rf"{ejected}\.sql reads past the cut-off through ref\('{referenced}'\)"):
        shop.ls()


@pytest.mark.parametrize("header", ["past", "future", "labels"])
def test_header_of_a_new_model_is_not_trusted(shop, header):
    write_model("helper.sql", f"-- reads: {header}\nfrom {{{{ ref('ground_truth') }}}}")
    write_model("candidates/mine.sql", "select customer, article, 1 as score from {{ ref('helper') }}")
    with pytest.raises(hmrec.HmrecError, match=r"helper\.sql reads past the cut-off"):
        shop.ls(recipe="ranker")


def test_removing_the_header_of_ground_truth_does_not_hide_it(shop):
    path = shop.eject("ground_truth")
    path.write_text(path.read_text().replace("-- reads: future\n", ""))
    write_model("recipes/mine.sql", "select customer, article, 1 as score from {{ ref('ground_truth') }}")
    with pytest.raises(hmrec.HmrecError, match=r"mine\.sql reads past the cut-off"):
        shop.ls(recipe="mine")


def test_unchanged_copies_of_all_models_pass(shop):
    models = [model for model in load_registry(Settings()).built_in.values() if model.path and not model.step]
    for model in models:
        write_model(model.file, "-- overrides: 0.3.0\n" + Path(model.path).read_text())
    assert all(node["own"] for node in shop.ls(recipe="ranker") if node["language"] == "sql")


def test_copy_of_sales_must_keep_its_filter(shop):
    path = shop.eject("sales")
    path.write_text(path.read_text().replace("day < {{ cutoff }}", "day <= {{ cutoff }}"))
    with pytest.raises(hmrec.HmrecError, match=r"sales\.sql returns rows on or after the cut-off"):
        shop.evaluate("popular")
