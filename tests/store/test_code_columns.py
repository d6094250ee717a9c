"""Only declared code columns become ids in the published database."""

from pathlib import Path

import pytest
from shops import write_csv, write_model, write_orders

import hmrec

MODELS = {
    "declared.sql": "-- codes: partner, other_customer\n"
    "select article as partner, customer as other_customer, article as raw_article from {{ ref('history') }}",
    "inherited.sql": "select partner from {{ ref('declared') }}",
    "undeclared.sql": "select max(article) as last_article, count(article) as n_article, 1 as stock_article "
    "from {{ ref('history') }} where age = 1",
    "passed_through.sql": "select stock_article, couleur_article from {{ ref('catalogue') }}",
    "step.py": "import hmrec, pyarrow as pa\n@hmrec.step\ndef paired(history):\n"
    "    return pa.table({'next_article': history['article']})",
}


@pytest.fixture(scope="module")
def result(tmp_path_factory):
    with pytest.MonkeyPatch.context() as monkeypatch:
        monkeypatch.chdir(tmp_path_factory.mktemp("codes"))
        write_orders("data/orders.csv", [("ann", "hat", "2024-03-01"), ("bob", "cap", "2024-03-02")])
        write_csv(
            "data/articles.csv", "article_id,stock_article,couleur_article", [("hat", 1, "rouge"), ("cap", 0, "vert")]
        )
        write_csv("data/customers.csv", "customer_id,favourite_article", [("ann", "cap"), ("bob", "hat")])
        for path, text in MODELS.items():
            write_model(path, text)
        return hmrec.Project(Path("data").absolute(), Path("build").absolute(), recipe="popular").build()


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("select article_id, stock_article, couleur_article from catalogue", [("cap", 0, "vert"), ("hat", 1, "rouge")]),
        ("select customer_id, favourite_article from customer_details", [("ann", "cap"), ("bob", "hat")]),
        ("select stock_article, couleur_article from passed_through", [(0, "vert"), (1, "rouge")]),
        ("select partner_id, other_customer_id, raw_article from declared", [("cap", "bob", 1), ("hat", "ann", 0)]),
        ("select partner_id from inherited", [("cap",), ("hat",)]),
        ("select last_article_id, n_article, stock_article from undeclared", [("cap", 1, 1)]),
        ("select next_article_id from paired", [("cap",), ("hat",)]),
    ],
)
def test_published_values(result, query, expected):
    assert sorted(result.sql(query).fetchall()) == expected
