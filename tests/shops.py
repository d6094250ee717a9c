"""Small synthetic shops, and helpers that build them.

`write_shop` writes a fixed shop of 160 customers and 60 articles, where each customer keeps mostly to one category.
`generate_log` gives a bare log of any size.
"""

import csv
import json
import random
import shlex
import subprocess
import sys
from collections import defaultdict
from datetime import date, timedelta
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq
from click.testing import CliRunner

import hmrec
from hmrec.cli import main

RECIPES = ["popular", "repurchase", "own_purchases", "itemcf", "product2vec", "ranker"]
TRAINED_MODELS = {
    "itemcf_vectors",
    "product2vec_vectors",
    "tower_base",
    "tower_model",
    "ranker_vectors",
    "ranker_trees",
}
CUTOFF = date(2020, 9, 23)
"""The day from which the ages of a generated log count."""
GROUPS = 4
FAST_SETTINGS = {
    "itemcf": {"dimensions": 16},
    "product2vec": {"dimensions": 16, "epochs": 5},
    "ranker": {"periods": 2, "trees": 20, "min_hits": 20},
}
HMREC = [sys.executable, "-m", "hmrec"]

FIRST_DAY, DAYS = date(2024, 1, 1), 70
LOG_CUTOFF = FIRST_DAY + timedelta(days=DAYS)
"""The day after the last row of LOG, the fixed shop's."""
CATEGORIES, COLOURS = ["tea", "toys", "garden", "lamps"], ["red", "green", "blue"]
ARTICLES = {
    f"a{number:02}": {
        "name": f"{CATEGORIES[number // 15]} {number // 3}, {COLOURS[number % 3]}",
        "product": f"p{number // 3:02}",
        "category": CATEGORIES[number // 15],
        "colour": COLOURS[number % 3],
        "margin": number % 10,
    }
    for number in range(60)
}
CUSTOMERS = {
    f"c{number:03}": {"age": 20 + number % 50, "consent": "no" if number % 3 == 0 else "yes"} for number in range(160)
}


def get_preferred_category(customer: str) -> str:
    return CATEGORIES[int(customer[1:]) % 4]


def _generate_fixed_log() -> list[tuple[str, str, date]]:
    rng, rows = random.Random(0), []
    for day in range(DAYS):
        for customer in rng.sample(list(CUSTOMERS)[: 120 + day // 2], 20):
            weights = [
                (30 if article["category"] == get_preferred_category(customer) else 1) / (3 + article["margin"])
                for article in ARTICLES.values()
            ]
            basket = rng.choices(list(ARTICLES), weights, k=rng.randint(1, 3))
            rows += [(customer, article, FIRST_DAY + timedelta(days=day)) for article in basket]
    return rows


LOG = _generate_fixed_log()


class Row(NamedTuple):
    customer: str
    article: str
    age: int
    """Days before CUTOFF: 0 and less are in the future."""


def generate_log(seed=0, customers=60, articles=40, rows=1500, ages=range(1, 100)):
    """Return rows in random order. A customer mostly buys from one article group, and low numbers sell best."""
    rng = random.Random(seed)
    log = []
    for _ in range(rows):
        customer = int(customers * rng.random() ** 2)
        preference = customer % GROUPS if rng.random() < 0.9 else rng.randrange(GROUPS)
        article = int(articles // GROUPS * rng.random() ** 2) * GROUPS + preference
        log.append(Row(f"c{customer}", f"a{article}", rng.choice(ages)))
    return log + rng.sample(log, rows // 10)


def get_group(customer_or_article):
    return int(customer_or_article[1:]) % GROUPS


def write_csv(path, header, rows):
    """Write `rows` under `header`, a list of names or their text with commas."""
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([header.split(",") if isinstance(header, str) else header, *rows])
    return path


def write_log(rows, path="log.csv"):
    lines = [(row.customer, row.article, CUTOFF - timedelta(row.age)) for row in rows]
    return write_csv(path, ["customer_id", "article_id", "t_dat"], lines)


def write_orders(path, rows=LOG):
    return write_csv(path, "customer_id,article_id,date", rows)


def write_shop(directory):
    write_orders(directory / "orders.csv")
    for name, header, table in (
        ("articles.csv", "article_id,name,product_code,category,colour,margin", ARTICLES),
        ("customers.csv", "customer_id,age,consent", CUSTOMERS),
    ):
        write_csv(directory / name, header, ([key, *row.values()] for key, row in table.items()))
    return directory


def write_kaggle_directory(rows, directory="shop", customers=400, articles=120, name="transactions_train.csv"):
    """Write the H&M layout, with prices, channels, a catalogue and customers' ages."""
    lines = [
        (
            CUTOFF - timedelta(age),
            customer,
            format_kaggle_id(article),
            (int(article[1:]) + age % 3 + 1) / 1000,
            age % 2 + 1,
        )
        for customer, article, age in rows
    ]
    write_csv(Path(directory, name), ["t_dat", "customer_id", "article_id", "price", "sales_channel_id"], lines)
    write_csv(
        Path(directory, "articles.csv"),
        ["article_id", "product_code", "prod_name", "product_type_name"],
        [
            (format_kaggle_id(f"a{index}"), index % 40, f"Thing {index}", f"Kind {index % GROUPS}")
            for index in range(articles)
        ],
    )
    ages = [(f"c{index}", 18 + index % 50) for index in range(customers)]
    write_csv(Path(directory, "customers.csv"), ["customer_id", "age"], ages)
    return Path(directory)


def format_kaggle_id(article):
    return f"{108775000 + int(article[1:]):010}"


def write_model(name, sql):
    path = Path("sql", name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(sql, encoding="utf-8")
    return path


def create_project(source="log.csv", out="build", **settings):
    return hmrec.Project(source, out, config="", **FAST_SETTINGS | settings)


def build_lists(source="log.csv", out="build", recipe="repurchase", **settings):
    """Build, and return the lists by customer, read from the published file."""
    create_project(source, out).build(recipe=recipe, **settings).close()
    return read_published_lists(out)


def read_published_rows(out="build"):
    with pa.OSFile(str(Path(out, "recommendations.parquet"))) as file:
        rows = pq.ParquetFile(file).read(use_threads=False).to_pylist()
    return sorted(tuple(row.values()) for row in rows)


def read_published_lists(out="build"):
    lists = {}
    for customer, _, article, *_ in read_published_rows(out):
        lists.setdefault(customer, []).append(article)
    return lists


def list_computed_nodes(out="build"):
    """Return the nodes that the published build computed, rather than read from the cache."""
    with hmrec.Result(out) as result:
        return {node["name"] for node in result.run["nodes"] if node["status"] == "ran"}


def collect_lists(result):
    lists = defaultdict(list)
    rows = result.recommendations.order("customer_id, rank").select("customer_id, article_id")
    for customer, article in rows.fetchall():
        lists[customer].append(article)
    return dict(lists)


def fetch_column(relation, name):
    return [value for (value,) in relation.select(name).fetchall()]


def run_cli(line, status=0):
    """Run `hmrec LINE`. An exception that is not an explained error fails the test."""
    completed = CliRunner().invoke(main, shlex.split(line), catch_exceptions=False)
    assert completed.exit_code == status, completed.output
    return completed


def run_cli_json(line):
    return json.loads(run_cli(f"{line} --json").stdout)


def run_hmrec(*arguments, **options):
    """Run the hmrec command in a subprocess."""
    completed = subprocess.run([*HMREC, *map(str, arguments)], capture_output=True, text=True, timeout=300, **options)
    assert "Traceback" not in completed.stderr, completed.stderr
    return completed
