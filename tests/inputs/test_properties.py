"""However a log is saved, it gives the clean log's purchases, and a ledger that adds up."""

import datetime as dt
from random import Random

import duckdb
import pytest
from cases import mark_slow_after
from dialects import generate_random_log, save_cleanly, save_randomly

import hmrec


@pytest.mark.parametrize("seed", mark_slow_after(12, range(25)))
def test_any_dialect_gives_the_same_purchases(staged, tmp_path, seed):
    random = Random(seed)
    rows, ledger = generate_random_log(random)
    added = save_randomly(rows, tmp_path / "saved", random)
    shop = staged(tmp_path / "saved").run_audit()
    assert shop.purchases == [(row[0] or None, row[1], str(row[2]), *row[3:]) for row in rows if row[3] > 0]
    assert ledger.items() <= shop.ledger.items()
    assert sum(shop.ledger.values()) == len(rows) + added
    assert len(shop.fetch_table("rejected_lines")) == added


@pytest.mark.parametrize("seed", range(5))
def test_later_rows_change_no_earlier_code(staged, tmp_path, seed):
    rows, _ = generate_random_log(Random(seed))
    earlier = [row for row in rows if row[2] < dt.datetime(2024, 3, 5)]
    whole, start = (staged(save_cleanly(some, tmp_path / name)) for name, some in [("a", rows), ("b", earlier)])
    for codes in ("customer_codes", "article_codes"):
        before = start.fetch_table(codes, "#1, #2, first_day")
        assert before == whole.fetch_table(codes, "#1, #2, first_day")[: len(before)] != []


@pytest.mark.slow
def test_lines_follow_the_files_when_read_in_parallel(staged, directory):
    size = 125_000  # two row groups of parquet and, with the padding, two buffers of CSV
    plain = "i % 999 as customer_id, i % 777 as article_id, date '2024-03-01' as t_dat, i as order_id, "
    plain += "'n' || i as title, repeat('x', 40) as padding"
    shopify = """i as "Name", i % 999 as "Email", date '2024-03-01' as "Created at", 1 as "Lineitem quantity",
        i % 777 as "Lineitem sku", repeat('x', 40) as "Notes\""""
    files = [("csv", plain), ("csv", plain), ("parquet", plain), ("csv", shopify), ("parquet", plain)]
    for position, (suffix, columns) in enumerate(files):
        rows = f"select {columns} from range({position * size + 1}, {(position + 1) * size + 1}) as numbers (i)"
        duckdb.sql(f"copy ({rows}) to '{directory}/{position}.{suffix}'")
    shop = staged(directory, threads=2)
    assert shop.fetch_table("purchases", "count(*), count(*) filter (line <> order_id::bigint)") == [(5 * size, 0)]
    assert shop.fetch_column("catalogue", "name") == [
        f"n{5 * size - (5 * size - line) % 777}" for line in range(1, 778)
    ]


@pytest.mark.parametrize("seed", range(100, 102))
@pytest.mark.slow
def test_any_dialect_gives_the_same_lists(tmp_path, seed):
    random = Random(seed)
    rows, _ = generate_random_log(random)
    added = save_randomly(rows, tmp_path / "saved", random)
    clean, saved = (
        hmrec.Project(directory, out=directory / "build").build(recipe="repurchase")
        for directory in (save_cleanly(rows, tmp_path / "clean"), tmp_path / "saved")
    )
    assert sorted(saved.recommendations.fetchall()) == sorted(clean.recommendations.fetchall()) != []
    assert saved.run["ledger"]["read"] == len(rows) + added
