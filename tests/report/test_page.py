import json
import re
import shutil
from pathlib import Path

import pytest
from msgspec.structs import replace
from PIL import Image
from report.helpers import EMAILS, extract_commands, extract_text, read_page, render_report
from shops import run_cli

import hmrec
from hmrec.errors import DataError, HmrecError, UsageError
from hmrec.report import galleries
from hmrec.report.cards import CardLoader, encode_thumbnail
from hmrec.report.summary_section import describe_build
from hmrec.settings import Promotion, Rules


def extract_section_ids(page):
    return re.findall(r'<section id="(\w+)"', page)


def test_verdict_comes_first_with_the_backtest_metrics(full_build, report_path):
    page = read_page(report_path)
    metrics = hmrec.Evaluation(full_build.out).to_dict()["recipes"]["itemcf"]
    assert extract_section_ids(page) == ["verdict", "data", "map", "galleries", "model"]
    assert "from 2024-02-16 to 2024-02-29, in 2 periods of 7 days" in extract_text(page)
    assert f"These lists {100 * metrics['hit_rate']:.0f} % of buyers" in extract_text(page)
    assert "Better than best sellers" in page
    recent = metrics["splits"]["recent"]
    assert f"recent {recent['buyers']} lists {recent['map']:.4f} ±{recent['margin']:.4f}" in extract_text(page)
    assert "is invented" not in page
    assert f"{metrics['against']['popular']['low']:+.4f}" in page
    weeks = json.loads(re.search(r'application/json">(.*?)</script>', page)[1])["series"][0]
    assert weeks["map"] == [week["map"] for week in metrics["weeks"]]
    assert all(margin > 0 for margin in weeks["margin"])


def test_heading_describes_the_rules(minimal_build, monkeypatch):
    promotions = {"sale": Promotion(where="price < 5", ranks=(1, 4))}
    rules = Rules(exclude_bought=30, bought_by="product", promote=promotions, boost="margin", refill=False)
    manifest = minimal_build.manifest
    monkeypatch.setattr(minimal_build, "manifest", replace(manifest, settings=replace(manifest.settings, rules=rules)))
    assert describe_build(minimal_build)["rules"] == [
        "nothing that the customer has bought in the last 30 days, judged by product",
        "nothing that the customer sent back",
        "at least 2 of the promotion sale at rank 1, 4, where price < 5",
        "scores multiplied by margin",
        "short lists are not filled up with best sellers",
    ]


def test_sections_without_data_are_omitted(minimal_build):
    page = render_report(minimal_build, backtest=False)
    assert extract_section_ids(page) == ["verdict", "data", "galleries", "model"]
    assert "These lists have no backtest" in page
    assert "ranking categories" not in page
    assert "The features that matter" not in page
    ledger = (
        "rows read 11 purchases by a known customer 8 purchases by guests 1 purchases from 2024-02-13 on, left out 1"
    )
    assert f"{ledger} returns, not counted as purchases 1" in extract_text(page)


def test_step_commands_run(minimal_build):
    shutil.copy(minimal_build.out.parent / "orders.csv", "my orders.csv")
    Path("hmrec.toml").write_text('recipe = "popular"\nk = 2')
    build = hmrec.Project("my orders.csv", "there").build(rules={"where": "article_id != 'pie'"}, k=12)
    commands = extract_commands(render_report(build, backtest=False))[1:]
    assert len(commands) == len(build.manifest.graph)
    recomputing = [command for command in commands if "--select" in command]
    assert recomputing[0].startswith("hmrec build 'my orders.csv' --out there --set k=12 --set 'rules.where=")
    for command in [*recomputing[:1], *(command for command in commands if command not in recomputing)]:
        for part in command.split(" && "):
            assert run_cli(part.removeprefix("hmrec ")).stdout


def test_gallery_includes_the_purchases_that_reasons_cite(full_build, monkeypatch):
    monkeypatch.setattr(galleries, "MAX_PURCHASES", 1)
    (case,) = galleries.describe_customers(full_build, CardLoader(full_build), EMAILS[1])
    shown_ids = {article["article_id"] for article in case["latest_purchases"] + case["cited_purchases"]}
    repeats = {article["article_id"] for article in case["recommendations"] if article["reason"] == "Bought before"}
    assert len(case["latest_purchases"]) == 1 < len(repeats) and repeats <= shown_ids


def test_similarity_vectors_are_lists(full_build):
    """On a large catalogue, DuckDB's cosine fails on a fixed-size array that a left join has made null."""
    assert full_build.sql("select distinct typeof(vector) from similarity_vectors").fetchall() == [("FLOAT[]",)]


def test_article_gallery_has_the_id_and_both_lists(full_build):
    subject, similar, together = re.split("Most similar|To offer with it", full_build.gallery(articles=["000"]).html)
    assert "<img" in subject and "<bdi>000</bdi>" in subject
    for part, rows in ((similar, full_build.similar("000")), (together, full_build.together("000"))):
        assert re.findall(r"<bdi>(\d+)</bdi>", part) == [id_ for (id_,) in rows.select("article_id").fetchall()]


def test_only_readable_local_images_are_embedded(full_build):
    for article, pictures in {"000": 1, "001": 0, "002": 0, "003": 0}.items():
        subject = full_build.gallery(articles=[article]).html.partition("Most similar")[0]
        assert subject.count('<img class="picture"') == pictures
        assert subject.count('class="picture placeholder"') == 1 - pictures


def test_thumbnail_is_small():
    Image.effect_noise((1200, 1800), 60).save("large.jpg")
    assert len(encode_thumbnail(Path("large.jpg"))) < 10_000


def test_unknown_article_raises_and_writes_nothing(full_build):
    with pytest.raises(DataError, match="no article 'nothing'"):
        render_report(full_build, articles=["nothing"])
    assert not Path("page.html").exists()


def test_report_is_deterministic(full_build):
    assert render_report(full_build, projection=None) == render_report(full_build, projection=None)


def test_report_is_published_with_its_build_and_overwrites_no_user_file(minimal_build):
    shutil.copy(minimal_build.out.parent / "orders.csv", "orders.csv")
    project = hmrec.Project("orders.csv", recipe="popular")
    first = project.build()
    assert first.report(backtest=False).resolve() == first.directory / "report.html"
    assert first.report("build/report.html", backtest=False).is_symlink()

    second = project.build(k=2)
    assert not Path("build/report.html").exists()
    with pytest.raises(HmrecError, match="not the published build"):
        first.report()

    Path("build/report.html").write_text("mine")
    for path in (None, "orders.csv", "build/run.json", "build", "no/folder.html"):
        with pytest.raises(UsageError):
            second.report(path)
    assert Path("build/report.html").read_text() == "mine"
