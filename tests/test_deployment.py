"""Containers, shared environments and nightly runs."""

import importlib.util
import runpy
import sys
from datetime import date, timedelta
from pathlib import Path

import pytest
from shops import write_orders

import hmrec
from hmrec.pipeline.run import Listener, start_run
from hmrec.settings import Settings


@pytest.mark.parametrize(
    ("resources", "settings", "expected"),
    [
        ((1, 1.6e9), {}, (1, 1.6e9)),
        ((1, 50e9), {}, (1, 4e9)),
        ((1, 2e8), {}, (1, 5e8)),
        ((1, 1.6e9), {"threads": 3, "memory_limit": "8GB"}, (3, 8e9)),
    ],
)
def test_default_limits_follow_available_resources(monkeypatch, resources, settings, expected):
    monkeypatch.setattr("hmrec.pipeline.run.get_resource_limits", lambda: resources)
    with start_run(Settings(source=(str(write_orders("log.csv")),), **settings), {}, Listener(), Path("build")) as run:
        limits = run.runner.session.limits
    assert (limits.threads, limits.memory_bytes) == expected


def test_kernel_compiles_without_a_cache_directory():
    import numba

    from hmrec.learn.compiled import compile_reassociated

    double = eval("lambda number: 2 * number")  # it has no source directory to cache in, like a read-only install
    with pytest.raises(RuntimeError, match="no locator available"):
        numba.njit(cache=True)(double)
    assert compile_reassociated(double)(21) == 42


def test_missing_openmp_error_names_the_package(monkeypatch, tmp_path):
    Path("xgboost.py").write_text("raise ValueError('could not be loaded.\\nLibrary not loaded: libomp.dylib')")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "xgboost", raising=False)
    with pytest.raises(hmrec.HmrecError, match=r"^.*brew install libomp.*libomp\.dylib\)$"):
        runpy.run_path(importlib.util.find_spec("hmrec.learn.boosting").origin)


def test_stale_log_fails_the_build():
    log = write_orders("log.csv", [("c", "a", date.today() - timedelta(days=3))])
    project = hmrec.Project(log, recipe="popular")
    with pytest.raises(hmrec.HmrecError, match=r"3 days ago, and audits\.max_age_days allows 2"):
        project.build(audits={"max_age_days": 2})
    assert not Path("build/run.json").exists()
    assert project.build(audits={"max_age_days": 3}).knows("c")
