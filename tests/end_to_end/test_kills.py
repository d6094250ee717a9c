"""Killed, or out of disk or memory: the last good build stays whole, and the next one carries on."""

import signal
from pathlib import Path

import pytest
from end_to_end.processes import (
    BUILD,
    ENDLESS_RECIPE,
    assert_no_temp_files,
    read_consistent_build,
    run_until_label,
    run_with_fault,
)
from shops import build_lists, generate_log, list_computed_nodes, read_published_rows, run_hmrec, write_log, write_model

import hmrec


@pytest.fixture
def last_good_rows():
    write_log(generate_log())
    build_lists()
    return read_consistent_build()


def test_build_after_a_kill_reuses_the_finished_nodes(last_good_rows):
    write_log(generate_log(seed=1))
    build_lists(out="undisturbed")
    for operation_number in (1, 8, 15):
        assert run_with_fault(f"cache={operation_number}", *BUILD).returncode == -signal.SIGKILL
        assert read_consistent_build() == last_good_rows
    assert list(Path("build").rglob("*.unfinished"))

    build_lists()

    assert read_consistent_build() == read_published_rows("undisturbed") != last_good_rows
    assert "hashed_lines" in list_computed_nodes("undisturbed") - list_computed_nodes()
    assert_no_temp_files()


def test_first_build_killed_while_publishing_publishes_nothing():
    write_log(generate_log())
    assert run_with_fault("publish=6", *BUILD).returncode == -signal.SIGKILL
    with pytest.raises(hmrec.HmrecError, match="no finished build"):
        hmrec.Result("build")
    build_lists()
    assert read_consistent_build()
    assert_no_temp_files()


def test_second_run_is_refused_until_the_first_is_killed(last_good_rows):
    model = write_model("recipes/endless.sql", ENDLESS_RECIPE)
    with run_until_label("for everybody", "build", "log.csv", "--recipe", "endless") as first:
        for command in ("build", "evaluate"):
            second = run_hmrec(command, "log.csv")
            assert second.returncode == 1 and "Another hmrec run is already using" in second.stderr
        assert read_consistent_build() == last_good_rows
        assert first.poll() is None
    model.unlink()
    assert build_lists(k=2)
    assert_no_temp_files()


def test_out_of_disk_at_every_stage(last_good_rows):
    """The limits fall in the reader's notes, in the cache, and in the database."""
    write_log(generate_log(seed=1))
    for size in (10, 3000, 100_000):
        completed = run_with_fault(f"disk={size}", *BUILD)
        assert completed.returncode == 1 and "Out of disk space" in completed.stderr, completed.stderr
        assert read_consistent_build() == last_good_rows
        assert_no_temp_files()
    build_lists()
    assert read_consistent_build() != last_good_rows
    assert "hashed_lines" not in list_computed_nodes()


def test_out_of_memory(last_good_rows):
    large_list = "(select len(list_sort(list(md5(range::varchar)))) from range(100000000))"
    write_model(
        "recipes/greedy.sql",
        f"select customer, 0 as article, {large_list} as score from {{{{ ref('customers') }}}}",
    )
    completed = run_hmrec("build", "log.csv", "--recipe", "greedy", "--memory-limit", "500MB")
    assert completed.returncode == 1 and "Out of memory in" in completed.stderr
    assert "greedy.sql" in completed.stderr and "--memory-limit" in completed.stderr
    assert read_consistent_build() == last_good_rows
    assert_no_temp_files()


def test_failed_audit_publishes_nothing_and_its_work_is_reused(last_good_rows):
    audit = write_model("audits/no_a0.sql", "select customer from {{ ref('recommendations') }} where rank = 3")
    completed = run_hmrec(*BUILD, "-k", "3")
    assert completed.returncode == 1 and "The audit no_a0 failed" in completed.stderr
    assert read_consistent_build() == last_good_rows
    assert_no_temp_files()

    audit.unlink()
    assert {len(articles) for articles in build_lists(k=3).values()} == {3}
    assert "repurchase" not in list_computed_nodes()


@pytest.mark.parametrize("pattern", ["cache/*.json", "cache/*.parquet", "runs/*"])
def test_truncated_cache_files_are_recomputed(last_good_rows, pattern):
    """Only published files are flushed to the disk, so any other may come back empty."""
    files = list(Path("build/.hmrec").glob(pattern))
    assert files
    for path in files:
        path.write_bytes(b"")
    assert build_lists(recipe="popular", k=3) == build_lists(out="undisturbed", recipe="popular", k=3)
    assert_no_temp_files()
