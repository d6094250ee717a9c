import html
import re
from pathlib import Path

import pytest
from msgspec.structs import replace
from report.helpers import EMAILS, read_page, render_report
from shops import run_cli, write_model

import hmrec
from hmrec.report.masking import mask_values

CUSTOMER_IDS = ["+44 7700 900123", "07700900456", "Maria O'Neill", "Rose", "28514.0", "12", "jo@example.com"]


@pytest.fixture(scope="module")
def named_build(tmp_path_factory):
    """A shop whose customer ids are phone numbers, names and numbers, which a user's model mentions."""
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path_factory.mktemp("named"))
        names = ["Rose candle", "Tee@Home.de shirt", "Gift card for amy@example.com"]
        rows = [
            f"{id_},a{index},{name},2024-01-0{index + 1}" for id_ in CUSTOMER_IDS for index, name in enumerate(names)
        ]
        Path("orders.csv").write_text("\n".join(["customer_id,article_id,product_name,date", *rows]))
        write_model(
            "eligible_articles.sql",
            "-- Maria O'Neill (+44 7700 900123) asked for this.\n"
            "select article from {{ ref('article_rules') }} where 'Maria O''Neill' != '07700900456'",
        )
        return hmrec.Project("orders.csv", Path("build").absolute(), recipe="repurchase").build()


def mask_sql(build, text):
    return mask_values(build, {"sql": text})["sql"]


def test_every_customer_id_is_masked_unless_requested(named_build):
    def render(options):
        run_cli(f"report --out {named_build.out} --no-backtest --to page.html --customer 07700900456 {options}")
        return html.unescape(read_page("page.html"))

    masked = render("--customer 'Unknown Person'")
    assert not re.search("7700|Maria|Neill|28514|Unknown Person|example.com|>Rose<|<bdi>12<", masked)
    assert len(set(re.findall(r"<h4>Customer <bdi>(•••\d+)<", masked))) == 2
    assert "Rose candle" in masked and "Tee@Home.de shirt" in masked
    with_emails = render("--show-emails")
    assert "amy@example.com" in with_emails and "7700" not in with_emails
    with_ids = render("--show-ids")
    assert "•••" not in with_ids and "Customer <bdi>07700900456" in with_ids


def test_notebook_gallery_masks_ids_unless_requested(named_build):
    assert "Maria" not in named_build.gallery(customers=["Maria O'Neill"]).html
    assert "Maria" in named_build.gallery(customers=["Maria O'Neill"], show_ids=True).html


def test_email_addresses_are_masked_everywhere_unless_requested(full_build):
    customers = [EMAILS[0], EMAILS[1], "secret.stranger@hidden.example"]
    masked = render_report(full_build, customers=customers)
    assert not re.search("secret|hidden.example|brien|maria", masked)
    assert "cold-start list" in masked
    assert len(set(re.findall(r"<h4>Customer (.*?)</h4>", masked))) == 3
    unmasked = render_report(full_build, customers=customers, show_emails=True)
    assert all(address in unmasked for address in (*customers[1:], EMAILS[3]))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("jo.smith@mail.example.com", "j•••1@m•••"),
        ("maria/sales.dept@example.com, a=b|c@example.com", "m•••1@e•••, a•••2@e•••"),
        ('"jo smith"@example.com', '"•••1@e•••'),
        ("in ('o''brien@x.ie','é@büro.de')", "in ('o•••1@x•••','é•••2@b•••')"),
        ("email='jo@x.ie'", "email='j•••1@x•••'"),
        ("Jo <jo+shop@x-y.org>.", "Jo <j•••1@x•••>."),
        ("jo@163.com, jay@163.com, Jo@163.com", "j•••1@1•••, j•••2@1•••, J•••1@1•••"),
        ("-- not Rose, nor 28514 or 28514.0, nor 7700900456", "-- not •••1, nor •••2 or •••2, nor •••3"),
        ("Maria O'Neill is 'Maria O''Neill'", "•••1 is '•••1'"),
        (
            "where customer_id not in (12,\n 'Erased Person') limit 12",
            "where customer_id not in (•••1,\n '•••2') limit 12",
        ),
        ("The customer 'Front Desk' has 12 rows", "The customer '•••1' has 12 rows"),
        ("first in a.csv, line 7: '+46 70 123,a1'.", "first in a.csv, line 7: '•••1'."),
        ("from '/usr/lib/stock/a.csv'", "from '…/a.csv'"),
        ("-- see /Users/jo/My Files/a.xlsx, or /home/jo", "-- see …/a.xlsx, or …"),
        (r"-- C:\Users\jo\a.xlsx and \\server\jo\b.csv", "-- …/a.xlsx and …/b.csv"),
        ("file:///home/jo/a.csv", "file://…/a.csv"),
    ],
)
def test_free_text_is_masked(named_build, text, expected):
    assert mask_sql(named_build, text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "3 mugs @ 2.50, size@XL, Eggs 12@2.50, 4K@59.94Hz, 2@1.5kg",
        "https://shop.example/usr/bin, s3://bucket/a/b, S/M/L, a / b /* c */, '%d/%m/%Y'",
        "name != 'Tee@Home.de shirt' and Rosemary = 0.28514",
    ],
)
def test_other_free_text_is_unchanged(named_build, text):
    assert mask_sql(named_build, text) == text


def test_built_in_sql_is_unchanged(named_build):
    queries = [
        node["sql"] for node in named_build.manifest.graph if not node["own"] and "orders.csv" not in node["sql"]
    ]
    assert mask_sql(named_build, queries) == queries


def test_catalogue_text_loses_only_local_paths_and_addresses(named_build):
    labels = ["/Apparel/Hats/Caps", "Rose", "/usr/lib/manuals/a.pdf", "orders@supplier.example"]
    expected = ["/Apparel/Hats/Caps", "Rose", "…/a.pdf", "o•••1@s•••"]
    assert mask_values(named_build, {"labels": labels}) == {"labels": expected}


def test_page_has_no_absolute_path(report_path, tmp_path_factory):
    page = html.unescape(read_page(report_path))
    assert "orders.csv" in page and "eligible_articles.sql" in page and "conftest.py" in page
    for directory in (tmp_path_factory.getbasetemp(), Path(__file__).parent, "/Users"):
        assert not re.search(rf"(?<!\.){re.escape(str(directory))}", page)


def test_input_paths_are_relative_to_the_working_or_home_directory(named_build, monkeypatch):
    monkeypatch.setenv("HOME", "/home/jo")
    inputs = ["/srv/my shop/in/a.csv", "/srv/stock/b.csv", "/home/jo/c.csv", "/mnt/Jo's disk/d.csv"]
    manifest = replace(named_build.manifest, working_directory=Path("/srv/my shop"), inputs=[*map(Path, inputs)])
    monkeypatch.setattr(named_build, "manifest", manifest)
    assert mask_sql(named_build, ", ".join(inputs)) == "in/a.csv, ../stock/b.csv, ~/c.csv, …/d.csv"
    assert mask_sql(named_build, "'/mnt/Jo''s disk/d.csv'") == "'…/d.csv'"
