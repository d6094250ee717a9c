"""What every recipe promises, on one shop that is large enough for the ranker to grow trees."""

import csv
import pickle
import random
import re
from collections import defaultdict
from pathlib import Path
from types import SimpleNamespace

import pytest
from shops import (
    CUTOFF,
    RECIPES,
    TRAINED_MODELS,
    Row,
    create_project,
    format_kaggle_id,
    generate_log,
    list_computed_nodes,
    read_published_lists,
    read_published_rows,
    write_kaggle_directory,
)
from sql.recipes.reference import compute_average_precision, sort_history

# Some customers and articles are only in the log, some only in their files, and some only in the future.
PAST = [*generate_log(1, customers=420, articles=128, rows=5000, ages=range(1, 60)), Row("", "a3", 1)]
PAST = [row for row in PAST if row.customer not in ("c7", "c57", "c398") and row.article not in ("a9", "a119")]
FUTURE = generate_log(2, customers=500, articles=140, rows=600, ages=range(-6, 1))
LOG = random.Random(0).sample(PAST + FUTURE, len(PAST + FUTURE))
EVERYBODY = {row.customer for row in PAST if row.customer} | {f"c{index}" for index in range(400)}


@pytest.fixture(scope="module", params=RECIPES)
def built(request, tmp_path_factory):
    directory = tmp_path_factory.mktemp(request.param)
    out = directory / "build"
    shop = create_project(
        write_kaggle_directory(LOG, directory / "shop"), out, recipe=request.param, cutoff=CUTOFF, threads=2
    )
    with shop.build() as result:
        if request.param == "ranker":
            assert result.sql("from feature_gain where gain > 0").fetchall(), "no tree was grown"
        submission = (out / "submission.csv").read_text()
        yield SimpleNamespace(
            recipe=request.param,
            shop=shop,
            out=out,
            result=result,
            rows=read_published_rows(out),
            lists=read_published_lists(out),
            submission=submission,
        )


def test_everybody_gets_k_distinct_articles_that_the_shop_has(built):
    known = {format_kaggle_id(row.article) for row in PAST} | {format_kaggle_id(f"a{index}") for index in range(120)}
    assert set(built.lists) == EVERYBODY
    assert [row[1] for row in built.rows] == list(range(1, 13)) * len(EVERYBODY)
    assert all(len(set(articles) & known) == 12 for articles in built.lists.values())


def test_lists_are_personal_unless_the_recipe_is_popular(built):
    different = len({tuple(articles) for articles in built.lists.values()})
    assert different == 1 if built.recipe == "popular" else different > len(EVERYBODY) / 2


def test_submission_and_the_database_hold_the_same_lists_with_ten_digit_ids(built):
    header, *lines = csv.reader(built.submission.splitlines())
    assert header == ["customer_id", "prediction"]
    assert sorted(lines) == sorted([customer, " ".join(ids)] for customer, ids in built.lists.items())
    assert all(re.fullmatch(r"(0\d{9} ){11}0\d{9}", prediction) for _, prediction in lines)
    stored = built.result.recommendations.select("customer_id, rank, article_id, score, source")
    assert sorted(stored.fetchall()) == built.rows


def test_unknown_customers_of_one_segment_share_a_list(built):
    assert built.lists["c7"] == built.lists["c57"]


def test_backtest_scores_the_published_lists_and_counts_unknown_customers(built):
    bought = defaultdict(set)
    for row in FUTURE:
        bought[row.customer].add(format_kaggle_id(row.article))
    assert set(bought) - EVERYBODY
    unknown_customer = [article for (article,) in built.result.recommend("nobody").select("article_id").fetchall()]
    scores = [
        compute_average_precision(built.lists.get(customer, unknown_customer), articles)
        for customer, articles in bought.items()
    ]

    with built.shop.evaluate() as evaluation:
        (week,) = evaluation.to_dict()["recipes"][built.recipe]["weeks"]

    assert (week["buyers"], week["map"]) == (len(bought), pytest.approx(sum(scores) / len(scores)))


def test_rebuild_computes_nothing(built):
    built.shop.build().close()
    assert list_computed_nodes(built.out) <= {"list_changes", "log_is_whole"}  # these compare with the build before
    assert read_published_rows(built.out) == built.rows


def test_neither_the_future_nor_threads_nor_shards_change_a_list(built):
    """Some later rows stay, some go and some are new, all at other places in the file."""
    rng = random.Random(built.recipe)
    log = [row for row in LOG if row.age >= 1 or rng.random() < 0.5]
    for row in [*generate_log(3, customers=600, articles=160, rows=900, ages=range(-40, 1)), Row("", "a9", 0)]:
        log.insert(rng.randrange(len(log)), row)
    assert sort_history(log) == sort_history(LOG)

    shop = create_project(write_kaggle_directory(log), recipe=built.recipe, cutoff=CUTOFF)
    shop.build(threads=1, shards=rng.randint(2, 3)).close()

    assert read_published_rows() == built.rows


def test_rules_hold_for_every_rank(built):
    denied = {*built.lists["c0"], *built.lists["c7"]}
    Path("deny.txt").write_text("\n".join(["article_id", *denied]))
    bought = {(row.customer, format_kaggle_id(row.article)) for row in PAST if row.age <= 14}

    built.shop.build(rules={"deny": "deny.txt", "exclude_bought": 14}).close()

    rows = read_published_rows(built.out)
    assert len(rows) == 12 * len(EVERYBODY)
    assert not [row for row in rows if row[2] in denied or (row[0], row[2]) in bought]
    assert not list_computed_nodes(built.out) & TRAINED_MODELS


def test_nothing_is_stored_as_a_pickle(built):
    files = [path for path in built.out.rglob("*") if path.is_file() and path.stat().st_size]
    assert {path.suffix for path in files} <= {".parquet", ".json", ".duckdb", ".csv"}
    # A DuckDB file begins with a checksum, which can be any byte, and then with its name.
    blobs = [blob for blob in map(Path.read_bytes, files) if blob[8:12] != b"DUCK"]
    for table, column in built.result.sql(
        "select schema_name || '.' || table_name, column_name "
        "from duckdb_columns() where not internal and data_type = 'BLOB'"
    ).fetchall():
        blobs += [blob for (blob,) in built.result.sql(f"select {column} from {table}").fetchall()]
    assert not [blob for blob in blobs if blob.startswith(pickle.PROTO)]
