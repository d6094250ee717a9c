"""The report of the recipe `ranker` on a shop in Kaggle's layout."""

import re
from pathlib import Path

import pytest
from PIL import Image
from report.helpers import wait_until_drawn
from shops import run_cli

import hmrec
from hmrec.demo import write_shop


@pytest.fixture(scope="module")
def project_directory(tmp_path_factory):
    directory = tmp_path_factory.mktemp("ranker")
    write_shop(directory / "data", scale=0.0005)
    (directory / "data/images").mkdir()
    (directory / "hmrec.toml").write_text('source = "data"\n[ranker]\ntrees = 5\nperiods = 2\nmin_hits = 1')
    return directory


@pytest.fixture
def project(project_directory, monkeypatch):
    monkeypatch.chdir(project_directory)
    return hmrec.Project()


def run_command(command):
    return [run_cli(part.removeprefix("hmrec ")).stdout for part in command.split(" && ")][-1]


def test_trained_ranker_shows_sources_features_pictures_and_commands(project, open_page):
    with project.build() as build:
        ((best_seller,),) = build.sql("select article_id from article_totals where rank = 1").fetchall()
        Path("data/images", best_seller[:3]).mkdir()
        Image.new("RGB", (20, 30), "blue").save(f"data/images/{best_seller[:3]}/{best_seller}.jpg")
        page = wait_until_drawn(open_page(build.report("page.html", backtest=False, projection="pca")))
        ((feature,),) = build.sql("select arg_max(feature, gain) from feature_gain").fetchall()
    expected_labels = {name.replace("_", " ") for name in (*build.plan["sources"], feature)}
    assert expected_labels <= set(page.locator("#verdict b").all_inner_texts())
    heading = page.locator("header").inner_text()
    assert "This shop is invented" in heading and "Made by the recipe ranker" in heading
    assert "age band" not in page.locator("#verdict").inner_text()
    assert re.search("by product type.*by product group", page.locator("#data").inner_text(), re.DOTALL)
    assert page.locator(".best-sellers li").first.locator("img").evaluate("image => image.naturalWidth") == 20
    assert (
        "the Python function ranker_trees() in hmrec/learn/" in page.locator("[data-step=ranker_trees]").text_content()
    )

    trees_output = run_command(page.locator("[data-step=ranker_trees] .command").text_content())
    assert "characters)" in trees_output and len(trees_output) < 5000
    ground_truth = page.locator("[data-step=ground_truth]")
    assert re.search(r"rows in the training period from 20\d\d-\d\d-\d\d", ground_truth.text_content())
    assert len(run_command(ground_truth.locator(".command").text_content()).splitlines()) == 2 + 50


def test_untrained_ranker_shows_no_sources_or_features(project, open_page):
    with project.build(ranker={"min_hits": 10**6}) as build:
        page = open_page(build.report("page.html", backtest=False, projection="pca"))
    heading = page.locator("header").inner_text()
    assert "too little history to train the ranker" in heading and "Made by" not in heading
    assert not re.search("candidates|features", page.locator("#verdict").inner_text())


def test_command_shows_rows_that_no_sampled_customer_has(open_page):
    purchases = [f"c{number},a{index},2024-01-0{index + 1},1" for number in range(5) for index in range(7)]
    rows = ["customer_id,article_id,date,quantity", *purchases, "rare,a1,2024-01-02,1", "rare,a1,2024-01-03,-1"]
    Path("orders.csv").write_text("\n".join(rows))
    build = hmrec.Project("orders.csv", recipe="repurchase").build()
    step = open_page(build.report("page.html", backtest=False)).locator("[data-step=excluded_pairs]")
    assert re.search(r"\nrare +a1 +rules.exclude_returned", run_command(step.locator(".command").text_content()))
