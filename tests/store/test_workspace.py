"""The build directory among other programs and the user's own files."""

import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import duckdb
import pytest
from end_to_end.processes import BUILD, assert_no_temp_files, read_consistent_build
from shops import CUTOFF, build_lists, create_project, generate_log, run_hmrec, write_log, write_model

import hmrec

MAX_RANK_QUERY = "select max(rank) from recommendations;"


@pytest.fixture(autouse=True)
def log(working_directory):
    write_log(generate_log())


@contextmanager
def open_shell(*options):
    """Open the DuckDB shell on the published database, and yield a function that returns a one-line result."""
    command = [
        sys.executable,
        "-m",
        "duckdb_cli",
        "-bail",
        "-list",
        "-noheader",
        *options,
        "build/hmrec.duckdb",
    ]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen(command, text=True, **pipes) as process:

        def run_query(query):
            print(query, file=process.stdin, flush=True)
            return process.stdout.readline().strip()

        yield run_query
        assert process.communicate(timeout=60)[0] == ""
        assert process.returncode == 0


def test_read_only_shell_keeps_its_build_and_blocks_none():
    build_lists()
    with open_shell("-readonly") as run_query:
        assert run_query(MAX_RANK_QUERY) == "12"
        build_lists(k=3)
        assert run_query(MAX_RANK_QUERY) == "12"
        with open_shell("-readonly") as newer:
            assert newer(MAX_RANK_QUERY) == "3"
    build_lists(k=3)
    assert_no_temp_files()


def test_read_write_shell_does_not_affect_builds():
    lists = build_lists()
    last_good_rows = read_consistent_build()
    with open_shell() as run_query:
        assert run_query(MAX_RANK_QUERY) == "12"
        assert build_lists() == lists
        assert run_query(f"delete from coded.recommendations where rank > 2; {MAX_RANK_QUERY}") == "2"
        assert build_lists() == lists
        assert read_consistent_build() == last_good_rows
        assert run_query("checkpoint; create table notes as select 7; checkpoint; from notes;") == "7"
        with open_shell() as newer:
            assert newer(MAX_RANK_QUERY) == "12"
    assert read_consistent_build() == last_good_rows
    build_lists(k=3)
    assert_no_temp_files()


def test_connections_of_the_same_process_outlive_a_build():
    build_lists()
    with duckdb.connect("build/hmrec.duckdb") as connection:
        with create_project().build(recipe="popular", k=5) as result:
            build_lists(k=3)
            assert result.sql(MAX_RANK_QUERY).fetchall() == [(5,)]
        connection.execute("create table notes as select 7; checkpoint")
        assert connection.execute(MAX_RANK_QUERY).fetchall() == [(12,)]
    assert max(row[1] for row in read_consistent_build()) == 3


@pytest.mark.parametrize("refused", [False, True])
def test_old_builds_and_cache_entries_do_not_accumulate(refused):
    build_lists()
    if refused:
        write_model("audits/never.sql", "select customer from {{ ref('recommendations') }}")
    counts = []
    for seed in range(1, 4):
        write_log(generate_log(seed))
        if refused:
            with pytest.raises(hmrec.HmrecError, match="never"):
                build_lists()
        else:
            build_lists()
        counts.append(len(list(Path("build").rglob("*"))))
    assert counts[0] >= counts[1] == counts[2]
    assert_no_temp_files()


def test_backtest_does_not_change_the_lists():
    build_lists()
    last_good_rows = read_consistent_build()
    create_project().evaluate("popular", cutoff=CUTOFF.replace(day=10)).close()
    assert read_consistent_build() == last_good_rows


def test_users_files_in_out_are_all_kept():
    names = [
        "notes.txt",
        "cache/a.parquet",
        "published/a/run.json",
        "scratch/a",
        ".a.unfinished",
        "submission.csv",
    ]
    for name in names:
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(name)
    Path("dangling").symlink_to("nowhere")
    before = Path("log.csv").read_bytes()

    build_lists(out=".")
    build_lists(out=".", k=3)

    assert [Path(name).read_text() for name in names] == names
    assert Path("dangling").is_symlink() and Path("log.csv").read_bytes() == before


@pytest.mark.parametrize(
    "name", ["build/run.json", "build/hmrec.duckdb/a", "build/.hmrec/cache/a", "build/.hmrec", "build"]
)
def test_conflicting_user_file_is_reported_and_kept(name):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text("mine")
    with pytest.raises(hmrec.HmrecError, match=r"was not made by hmrec|is a file") as refusal:
        build_lists()
    assert refusal.value.exit_status == 2
    assert Path(name).read_text() == "mine"


def test_moved_build_directory_can_be_read_and_rebuilt():
    lists = build_lists()
    last_good_rows = read_consistent_build()
    Path("build").rename("moved")
    assert read_consistent_build("moved") == last_good_rows
    assert build_lists(out="moved") == lists
    assert_no_temp_files("moved")


def test_build_directory_inside_the_source_is_not_read():
    assert run_hmrec(*BUILD).returncode == 0
    lists = build_lists(".")
    assert build_lists(".") == build_lists(out="other") == lists
