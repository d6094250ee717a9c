"""An export that is killed at any file operation leaves each target old or new, and no customer's rows elsewhere."""

import os
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

import hmrec

INJECTOR = Path(__file__).with_name("export_fault_injector.py")


@pytest.fixture(scope="module")
def result(data, tmp_path_factory):
    return hmrec.Project(data, tmp_path_factory.mktemp("build"), config="", recipe="repurchase", k=2).build()


def run_with_faults(result, signal_name, *arguments):
    """Return the directory of each interrupted run, and that of the run that completed."""
    command = [sys.executable, INJECTOR, signal_name, "before", *arguments, "--out", result.out]
    done = subprocess.run(command, capture_output=True, text=True, timeout=600, check=False)
    assert done.returncode == 0 and "Traceback" not in done.stderr, done.stderr
    *interrupted, completed = sorted(Path("runs").iterdir(), key=lambda path: int(path.name))
    return interrupted, completed


def read_files(directory):
    return {str(path.relative_to(directory)): path.read_bytes() for path in directory.rglob("*") if path.is_file()}


@pytest.mark.parametrize("signal_name", ["SIGKILL", "SIGTERM"])
def test_killed_file_export_is_atomic(result, signal_name):
    result.export("before/mail.csv", holdout=0.5, holdout_seed=1)
    Path("before/mail.csv").chmod(0o600)
    interrupted, completed = run_with_faults(result, signal_name, "mail.csv", "--holdout", "20%")
    old, new = read_files(Path("before")), read_files(completed)
    assert new.keys() == old.keys() and new != old

    outcomes = set()
    for directory in interrupted:
        files = read_files(directory)
        assert all(files[name] in (old[name], new[name]) for name in old)
        assert (directory / "mail.csv").stat().st_mode & 0o777 == 0o600
        outcomes.add(tuple(files[name] == new[name] for name in ("mail.csv", "mail.holdout.csv")))
        if leftovers := files.keys() - old.keys():
            assert signal_name == "SIGKILL"
            if hasattr(os, "O_TMPFILE"):  # only between naming the whole file and renaming it
                assert all(files[name] in new.values() for name in leftovers)
            result.export(directory / "mail.csv", holdout=0.2)
            assert {path.name for path in directory.iterdir()} == {*new, "tmp"}
    assert outcomes >= {(False, False), (False, True)}
    assert (True, False) not in outcomes  # a new campaign always has its control group


def read_table(path):
    with closing(sqlite3.connect(path)) as connection:
        assert connection.execute("pragma integrity_check").fetchall() == [("ok",)]
        return sorted(connection.iterdump())


def test_killed_sqlite_export_is_atomic(result):
    result.export("before/site.sqlite", table="lists", with_columns="colour")
    interrupted, completed = run_with_faults(result, "SIGKILL", "site.sqlite", "--table", "lists", "--with", "margin")
    old = read_table("before/site.sqlite")
    assert read_table(completed / "site.sqlite") != old
    assert len(interrupted) >= 6
    for directory in interrupted:
        assert read_table(directory / "site.sqlite") in (old, read_table(completed / "site.sqlite"))
        if list(read_files(directory)) != ["site.sqlite"]:  # SQLite removes an unused journal at the next write
            result.export(directory / "site.sqlite", table="lists")
            assert list(read_files(directory)) == ["site.sqlite"]
