"""`build`, `rollback` and `clean`, killed before each file operation: the state is the old one or the new one."""

import itertools
import subprocess
import sys
from pathlib import Path

import pytest
from end_to_end.processes import assert_no_temp_files, read_consistent_build
from shops import build_lists, create_project, generate_log, write_log

from hmrec.store.manifest import read_manifest
from hmrec.store.workspace import Workspace

KILL_RUNNER = Path(__file__).with_name("kill_runner.py")


@pytest.fixture(autouse=True)
def two_builds(working_directory):
    """Publish a build with k = 2 and then one with k = 3."""
    write_log(generate_log(customers=10, rows=100))
    build_lists(recipe="popular", k=2)
    build_lists(recipe="popular", k=3)


def kill_at_each_operation(*arguments):
    """Return the build directory that a kill before each file operation leaves. The last is the final state."""
    subprocess.run([sys.executable, KILL_RUNNER, *arguments], check=True, capture_output=True, timeout=900)
    return sorted(Path("states").iterdir())


def recover_list_lengths(directory):
    """Return k of the published build and of its rollback targets, after the recovery that starts any run."""
    published_k = max(row[1] for row in read_consistent_build(directory))
    workspace = Workspace(directory)
    with workspace.hold_lock():
        lengths = tuple(read_manifest(path).settings.k for path in workspace.list_builds())
    assert lengths[0] == published_k
    assert_no_temp_files(directory)
    return lengths


def list_transitions(directories):
    return [lengths for lengths, _ in itertools.groupby(map(recover_list_lengths, directories))]


def test_killed_build_is_atomic():
    directories = kill_at_each_operation("build", "log.csv", "--recipe", "popular", "-k", "4", "--threads", "1")
    assert len(directories) > 20
    assert list_transitions(directories) == [(3, 2), (4, 3)]
    for directory in directories[5::10]:
        build_lists(out=directory, recipe="popular", k=4)
        assert read_consistent_build(directory) == read_consistent_build(directories[-1])


@pytest.mark.parametrize("is_format_2", [False, True])
def test_killed_rollback_is_atomic(is_format_2):
    for path in Path("build/.hmrec/published").glob("*/rollback.json") if is_format_2 else ():
        path.unlink()
    *killed, complete = kill_at_each_operation("rollback")
    assert list_transitions([*killed, complete]) == [(3, 2), (2, 3)]
    for directory in killed:
        if recover_list_lengths(directory) == (3, 2):
            create_project(out=directory).rollback().close()
        assert recover_list_lengths(directory) == (2, 3)


def test_killed_clean_keeps_the_published_build_and_can_be_repeated():
    for path in sorted(Path("build/.hmrec/cache").iterdir())[5:]:
        path.unlink()
    directories = kill_at_each_operation("clean")
    assert list_transitions(directories) == [(3, 2), (3,)]
    for directory in directories:
        create_project(out=directory).clean()
        assert recover_list_lengths(directory) == (3,)
        assert not list(directory.glob(".hmrec/cache/*"))
