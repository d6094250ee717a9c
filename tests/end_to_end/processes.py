"""Real hmrec processes to kill and interrupt, and what a build directory should look like afterwards."""

import json
import subprocess
import sys
import threading
from contextlib import contextmanager
from pathlib import Path

from shops import read_published_rows

import hmrec

FAULT_INJECTOR = [sys.executable, str(Path(__file__).with_name("fault_injector.py"))]
BUILD = ["build", "log.csv", "--recipe", "repurchase"]
ENDLESS_QUERY = "(select max(hash(range)) from range(1000000000000000))"
ENDLESS_RECIPE = f"select customer, 0 as article, {ENDLESS_QUERY} as score from {{{{ ref('customers') }}}}"


def run_with_fault(fault, *arguments):
    completed = subprocess.run([*FAULT_INJECTOR, fault, *arguments], capture_output=True, text=True, timeout=300)
    assert "Traceback" not in completed.stderr, completed.stderr
    return completed


@contextmanager
def run_until_label(label, *arguments, fault="watched"):
    """Start a process and wait until it reaches the job named `label`."""
    with subprocess.Popen([*FAULT_INJECTOR, fault, *arguments], stderr=subprocess.PIPE, text=True) as process:
        watchdog = threading.Timer(240, process.kill)
        watchdog.start()
        try:
            earlier_lines = []
            for line in process.stderr:
                if line.startswith("[") and label in line:
                    break
                earlier_lines.append(line)
            else:
                raise AssertionError(f"It ended before {label}:\n{''.join(earlier_lines[-20:])}")
            yield process
        finally:
            watchdog.cancel()
            process.kill()


def read_consistent_build(out="build"):
    """Return the published rows, after asserting that the lists, database and manifest are of one build."""
    rows = read_published_rows(out)
    with hmrec.Result(out) as result:
        stored = result.recommendations.select("customer_id, rank, article_id, score, source")
        assert sorted(stored.fetchall()) == rows
    assert json.loads(Path(out, "run.json").read_text())["settings"]["k"] == max(row[1] for row in rows)
    return rows


def assert_no_temp_files(out="build"):
    files = [path for path in Path(out).rglob("*") if not path.is_symlink()]
    retained = {Path(out, ".hmrec", link, "hmrec.duckdb").resolve() for link in ("current", "previous")}
    assert {path.resolve() for path in files if path.suffix == ".duckdb"} == set(filter(Path.exists, retained))
    assert not [path for path in files if path.suffix in (".unfinished", ".partial", ".wal", ".tmp")]
    assert not Path(out, ".hmrec/scratch").exists()
