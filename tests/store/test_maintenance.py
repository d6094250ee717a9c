"""Trials, rollback, erasing a customer, and copies of the build directory."""

import shutil
from pathlib import Path

import duckdb
import pytest
from shops import LOG, collect_lists, run_cli, write_orders

import hmrec


def read_published_lists():
    with hmrec.Result() as result:
        return collect_lists(result)


def test_rollback_skips_trials(data, warm_cache):
    build = f"build {data} --recipe repurchase"
    run_cli(build)
    full = read_published_lists()
    assert "no earlier full build" in run_cli("rollback", status=1).stderr
    assert "hmrec rollback" in run_cli(f"{build} --sample 20%").output
    run_cli(f"{build} --cutoff 2024-02-01")
    trial = read_published_lists()
    run_cli("rollback")
    assert read_published_lists() == full != trial
    assert duckdb.sql("select count(*) from 'build/recommendations.parquet'").fetchall() == [(12 * len(full),)]
    run_cli("rollback")
    assert read_published_lists() == trial


def get_list_length():
    return len(read_published_lists()["c001"])


@pytest.mark.parametrize(
    "later_builds",
    [
        [{"k": 2, "sample": 0.5}, {"k": 3}],
        [{"k": 3}, {"k": 3, "rules": {"where": "true"}}],
        [{"k": 3}, {"k": 4, "cutoff": "2024-02-01"}, {"k": 3}],
    ],
    ids=["trial between two nights", "same lists twice", "same lists around a trial"],
)
def test_rollback_publishes_the_last_full_build_whose_lists_differ(shop, later_builds):
    for settings in [{"k": 5}, *later_builds]:
        shop.build(recipe="popular", **settings).close()
    shop.rollback().close()
    assert get_list_length() == 5
    assert len(read_published_lists()) == 160


def test_rollback_from_a_full_build_never_publishes_a_trial(shop):
    shop.build(recipe="popular", sample=0.5).close()
    shop.build(recipe="popular").close()
    assert "no earlier full build" in run_cli("rollback", status=1).stderr


def test_clean_fails_while_an_earlier_build_is_open(shop):
    with shop.build(recipe="popular", k=2) as earlier:
        shop.build(recipe="popular", k=3).close()
        assert str(earlier.directory) in run_cli("clean", status=1).stderr
    run_cli("clean")
    assert not earlier.directory.exists()


def find_files_containing(text):
    """Return the files of the build directory that contain a text, as bytes or in a compressed table."""
    paths = []
    for path in filter(Path.is_file, Path("build/.hmrec").rglob("*")):
        content = path.read_bytes().decode("latin-1")
        if path.suffix == ".parquet":
            content += str(duckdb.read_parquet(str(path)).fetchall())
        if path.suffix == ".duckdb":
            with duckdb.connect() as connection:
                connection.execute(f"attach '{path}' as shop (read_only); use shop")
                tables = connection.sql("select schema_name || '.' || table_name from duckdb_tables()").fetchall()
                content += str([connection.sql(f"from {name}").fetchall() for (name,) in tables])
        paths += [path] if text in content else []
    return paths


def test_build_and_clean_remove_an_erased_customer():
    write_orders("log.csv", [*LOG, ("erase-me", "a01", "2024-03-08"), ("erase-me", "a01", "not a day")])
    run_cli("build log.csv --recipe repurchase")
    run_cli("evaluate log.csv --recipe repurchase")
    write_orders("log.csv")
    assert "build and then clean" in run_cli("clean").output
    run_cli("build log.csv --recipe repurchase")
    assert find_files_containing("erase-me")
    run_cli("clean")
    assert find_files_containing("erase-me") == []
    assert len(read_published_lists()["c001"]) == 12


def test_copy_with_dereferenced_symlinks_can_be_rebuilt(shop):
    shop.build().close()
    shutil.copytree("build", "copy")
    result = shop.build(out="copy", k=3)
    assert {len(articles) for articles in collect_lists(result).values()} == {3}
    assert duckdb.sql("select max(rank) from 'copy/recommendations.parquet'").fetchall() == [(3,)]
