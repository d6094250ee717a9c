import os
import shutil
from pathlib import Path

import pytest
from shops import FAST_SETTINGS, write_shop

import hmrec


def pytest_configure(config):
    """Pin each xdist worker to one core, which is 30 % faster. Tests of threading set `threads` themselves."""
    if hasattr(config, "workerinput") and hasattr(os, "sched_setaffinity"):
        cores = sorted(os.sched_getaffinity(0))
        os.sched_setaffinity(0, [cores[int(config.workerinput["workerid"].removeprefix("gw")) % len(cores)]])


@pytest.fixture(autouse=True)
def working_directory(tmp_path, monkeypatch):
    """Run each test in an empty directory, so that it sees no hmrec.toml or sql/ that it did not write."""
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def real_logs():
    directory = os.environ.get("HMREC_DATA")
    if not directory:
        pytest.skip("HMREC_DATA does not name a directory with the real logs (see docs/accuracy.md)")
    return Path(directory)


@pytest.fixture(scope="session")
def data(tmp_path_factory):
    return write_shop(tmp_path_factory.mktemp("data"))


@pytest.fixture(scope="session")
def cache_template(data, built, tmp_path_factory):
    """The state directory of a project that has built `data` with each of the most used recipes."""
    directory = tmp_path_factory.mktemp("template")
    copy_cache(built.out / ".hmrec", directory / "build/.hmrec")
    project = hmrec.Project(data, directory / "build", config="", models=directory / "sql", **FAST_SETTINGS)
    for recipe in ("popular", "repurchase", "itemcf"):
        project.build(recipe=recipe).close()
    return directory / "build/.hmrec"


def copy_cache(source, destination):
    for name in ("cache", "runs"):
        shutil.copytree(source / name, destination / name)
    (destination / "lock").touch()


@pytest.fixture
def warm_cache(cache_template, working_directory):
    """Start with no build in `build`, but with the cache of `data`. A test of determinism must not use it."""
    copy_cache(cache_template, Path("build/.hmrec"))


@pytest.fixture
def shop(data, warm_cache):
    return hmrec.Project(data, recipe="repurchase", **FAST_SETTINGS)


@pytest.fixture(scope="session")
def built(data, tmp_path_factory):
    """One build with the ranker, which no test may change."""
    directory = tmp_path_factory.mktemp("built")
    return hmrec.Project(
        data, directory / "build", config="", models=directory / "sql", threads=2, **FAST_SETTINGS
    ).build()
