import random
import shutil
from datetime import date, timedelta
from pathlib import Path

import pytest
from PIL import Image
from report.helpers import ARTICLE_NAMES, CATEGORIES, EMAILS, FOREIGN_PATH, MARKUP_NAMES, SAMPLE_SIZE, wait_until_drawn
from shops import write_csv

import hmrec
from hmrec.report import article_map

VIEWPORT = {"width": 1200, "height": 900}


@pytest.fixture(scope="session")
def full_build(tmp_path_factory):
    """Three categories, each with its own customers; e-mail ids, markup in names, and some pictures."""
    directory = tmp_path_factory.mktemp("full") / "Jo's shop"
    directory.mkdir()
    Image.new("RGBA", (600, 900), (200, 0, 0, 255)).save(directory / "red.png")
    (directory / "broken.jpg").write_text("no picture")
    images = ["red.png", "broken.jpg", "missing.jpg", "https://shop.invalid/a.jpg", *[""] * 33]
    names = [*ARTICLE_NAMES, *(f"Article {index}" for index in range(len(ARTICLE_NAMES), 36)), "Never sold"]
    makers = ["other" if index % 4 == 0 else f"Maker {index}" for index in range(37)]
    write_csv(
        directory / "articles.csv",
        ["article_id", "name", "category", "image", "<i>shade</i>", "grams", "maker"],
        [
            (
                f"{index:03}",
                name,
                CATEGORIES[index % 3],
                image,
                MARKUP_NAMES[index % 2],
                index % 6 * index or None,
                maker,
            )
            for index, (name, image, maker) in enumerate(zip(names, images, makers, strict=True))
        ],
    )
    rng = random.Random(0)
    purchases = [
        (email, f"{3 * rng.randrange(12) + index % 3:03}", date(2024, 1, 1) + timedelta(days=rng.randrange(60)))
        for index, email in enumerate(EMAILS)
        for _ in range(16)
    ]
    write_csv(directory / "orders.csv", ["customer_id", "article_id", "date"], purchases)
    # A user's model puts addresses and paths into the rendered SQL.
    (directory / "models").mkdir()
    (directory / "models/eligible_articles.sql").write_text(
        f"-- Ask {EMAILS[1]} before changing this, or see {Path(__file__)} and {FOREIGN_PATH}.\n"
        f"select article from {{{{ ref('article_rules') }}}} where '{EMAILS[3]}' != '</pre><b>'"
    )
    project = hmrec.Project(
        directory / "orders.csv",
        directory / "build",
        articles=str(directory / "articles.csv"),
        models=str(directory / "models"),
        recipe="itemcf",
    )
    project.evaluate(weeks=2)
    with project.build() as build:
        yield build


@pytest.fixture(scope="session")
def report_path(full_build):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(article_map, "MAX_SAMPLE_SIZE", SAMPLE_SIZE)
        return full_build.report(
            full_build.out.parent / "page.html", customers=EMAILS[:2], articles=["000", "001"], projection="pca"
        )


@pytest.fixture(scope="session")
def minimal_build(tmp_path_factory):
    """A bare log, with a guest and a return: no catalogue, no vectors, no backtest."""
    directory = tmp_path_factory.mktemp("minimal")
    write_csv(
        directory / "orders.csv",
        ["customer_id", "article_id", "date", "quantity"],
        [
            *[("ann", "tea", "2024-01-31", 1)] * 2,
            *[("ann", "tea", "2024-02-05", 1)] * 2,
            ("ann", "jam", "2024-02-05", 1),
            ("bob", "jam", "2024-02-11", 1),
            *[("cy", "bun", "2024-02-12", 1)] * 2,
            ("", "tea", "2024-02-12", 1),
            ("cy", "bun", "2024-02-12", -1),
            ("dan", "pie", "2024-02-20", 1),
        ],
    )
    project = hmrec.Project(directory / "orders.csv", directory / "build")
    with project.build(recipe="popular", cutoff=date(2024, 2, 13)) as build:
        yield build


@pytest.fixture(scope="session")
def browser_context():
    executable = shutil.which("chromium") or shutil.which("chromium-browser")
    if not executable:
        pytest.skip("chromium is not on PATH")
    api = pytest.importorskip("playwright.sync_api", reason="playwright is not installed")
    with api.sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=executable, args=["--disable-gpu", "--disable-quic"])
        yield browser.new_context(offline=True, has_touch=True, viewport=VIEWPORT)


def load_page(context, path, errors):
    """Open `path` offline, and append each script error and each request for another URL to `errors`."""
    url = Path(path).absolute().as_uri()
    page = context.new_page()
    page.on("pageerror", lambda error: errors.append(str(error)))
    page.on("console", lambda message: message.type == "error" and errors.append(message.text))
    page.on("request", lambda request: request.url != url and errors.append(request.url))
    page.goto(url)
    return page


@pytest.fixture
def open_page(browser_context):
    """Return a function that opens a file in a new tab."""
    errors, pages = [], []

    def open_file(path):
        pages.append(load_page(browser_context, path, errors))
        return pages[-1]

    yield open_file
    for page in pages:
        page.close()
    assert errors == []


@pytest.fixture(scope="session")
def shared_tab(browser_context, report_path):
    errors = []
    return wait_until_drawn(load_page(browser_context, report_path, errors)), errors


@pytest.fixture
def page(shared_tab):
    """The report of `full_build` in a tab that all tests share. Its controls are reset after each test."""
    tab, errors = shared_tab
    yield tab
    tab.emulate_media(media="null")
    tab.set_viewport_size(VIEWPORT)
    tab.evaluate("""() => {
        document.querySelector("#map input").value = "";
        const select = document.querySelector("#map select");
        select.selectedIndex = [...select.options].findIndex((option) => option.defaultSelected);
        select.onchange();
        for (const button of document.querySelectorAll("[data-tab='1']")) button.click();
        for (const details of document.querySelectorAll("details")) details.open = false;
        document.body.classList.remove("paper");
    }""")
    new_errors = errors.copy()
    errors.clear()
    assert new_errors == []
