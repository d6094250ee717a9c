"""`--scheduler` gives the local lists, outlives a worker, and explains what it cannot use."""

import logging
import os
import socket
import sys
import sysconfig
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from end_to_end.processes import assert_no_temp_files, read_consistent_build
from engine.local_cluster import run_cluster, wait_until
from shops import (
    build_lists,
    create_project,
    generate_log,
    read_published_rows,
    write_kaggle_directory,
    write_log,
    write_model,
)

import hmrec
from hmrec.engine import cluster

SLEEPING_RECIPE = """
select customer, (customer + 1) % 40 as article, 1 as score
from {{ ref('customers') }}
where (select sleep_ms({{ vars.get('wait', 0) }})) is null
"""


@pytest.fixture(scope="module")
def two_workers(tmp_path_factory):
    with run_cluster(tmp_path_factory.mktemp("cluster")) as local_cluster:
        local_cluster.add_workers(2)
        yield local_cluster


@pytest.fixture
def no_workers(tmp_path_factory):
    with run_cluster(tmp_path_factory.mktemp("cluster")) as local_cluster:
        yield local_cluster


@pytest.fixture
def short_timeouts(monkeypatch):
    monkeypatch.setattr(cluster, "TIMEOUT_SECONDS", 3)
    monkeypatch.setattr(cluster, "MAX_POLLS_WITHOUT_WORKERS", 1)


@pytest.fixture(autouse=True)
def log(working_directory):
    write_log(generate_log())
    write_model("recipes/waiting.sql", SLEEPING_RECIPE)


def count_finished_shards(local_cluster):
    return local_cluster.client.run(lambda dask_worker: dask_worker.state.executed_count)


def list_busy_workers(local_cluster):
    """Return the process ids of the workers that are in the middle of a shard."""
    states = local_cluster.client.run(lambda dask_worker: (os.getpid(), dask_worker.state.executing_count))
    return [pid for pid, shards in states.values() if shards]


def test_cluster_lists_equal_local_lists(two_workers):
    shop = write_kaggle_directory(generate_log(customers=420, articles=120, rows=5000, ages=range(1, 60)))
    before = count_finished_shards(two_workers)
    with create_project(shop).build(scheduler=two_workers.address, shards=3) as result:
        assert result.sql("from feature_gain where gain > 0").fetchall()
    build_lists(shop, "local", "ranker")

    assert read_consistent_build() == read_published_rows("local")
    assert all(count > before[worker] for worker, count in count_finished_shards(two_workers).items())
    assert_no_temp_files()


def test_model_error_on_worker_is_reported(two_workers):
    write_model("recipes/broken.sql", "select nothing from {{ ref('customers') }}")
    with pytest.raises(hmrec.HmrecError, match=r"^\S*broken\.sql: .*nothing"):
        build_lists(recipe="broken", scheduler=two_workers.address)


@pytest.mark.skipif(sys.platform != "linux", reason="needs a path that differs from process to process")
def test_unshared_output_directory_is_rejected(two_workers):
    with pytest.raises(hmrec.HmrecError, match=r"not shared: tcp://127\.0\.0\.1"):
        build_lists(out="/proc/self/cwd/build", scheduler=two_workers.address)


@pytest.mark.parametrize("package", ["hmrec", "numba", "numpy"])
def test_worker_with_other_package_version_is_rejected(two_workers, tmp_path, package):
    metadata = tmp_path / f"site/{package}-0.0.1.dist-info/METADATA"
    metadata.parent.mkdir(parents=True)
    metadata.write_text(f"Name: {package}\nVersion: 0.0.1\n")
    (worker,) = two_workers.add_workers(PYTHONPATH=str(tmp_path / "site"))
    with pytest.raises(hmrec.HmrecError, match=rf"worker tcp://\S+ has {package} 0\.0\.1\. Install {package}"):
        build_lists(scheduler=two_workers.address)
    two_workers.remove(worker)


def test_worker_without_hmrec_is_rejected(two_workers, tmp_path):
    (site := tmp_path / "site").mkdir()
    for path in Path(sysconfig.get_path("purelib")).iterdir():
        if "hmrec" not in path.name:
            (site / path.name).symlink_to(path)
    (worker,) = two_workers.add_workers(flags=["-S"], PYTHONPATH=str(site))
    with pytest.raises(hmrec.HmrecError, match=r"worker tcp://\S+ has no hmrec\. Install hmrec"):
        build_lists(scheduler=two_workers.address)
    two_workers.remove(worker)


@pytest.mark.slow
def test_shard_of_killed_worker_is_retried(two_workers):
    (worker,) = two_workers.add_workers()
    with ThreadPoolExecutor() as pool:
        building = pool.submit(
            build_lists, recipe="waiting", vars={"wait": 1000}, shards=6, scheduler=two_workers.address
        )
        wait_until(lambda: building.done() or worker.pid in list_busy_workers(two_workers))
        assert not building.done(), building.result()
        two_workers.remove(worker)
        assert building.result() == build_lists(out="local", recipe="waiting")
    assert_no_temp_files()


@pytest.mark.parametrize(("killed_role", "message"), [("worker", "has no workers"), ("scheduler", "Build again")])
@pytest.mark.slow
def test_lost_cluster_keeps_published_build(no_workers, short_timeouts, killed_role, message, caplog, monkeypatch):
    monkeypatch.setattr(logging.getLogger("distributed.client"), "handlers", [caplog.handler])
    build_lists()
    valid = read_consistent_build()
    (worker,) = no_workers.add_workers()
    with ThreadPoolExecutor() as pool:
        building = pool.submit(build_lists, recipe="waiting", vars={"wait": 200_000}, scheduler=no_workers.address)
        wait_until(lambda: building.done() or list_busy_workers(no_workers))
        (worker if killed_role == "worker" else no_workers.scheduler).kill()
        with pytest.raises(hmrec.HmrecError, match=message):
            building.result()
    assert "Traceback" not in caplog.text
    assert read_consistent_build() == valid


@pytest.mark.slow
def test_scheduler_without_workers_is_rejected(no_workers, short_timeouts):
    with pytest.raises(hmrec.HmrecError, match=f"has no workers. Start one: dask worker {no_workers.address}"):
        build_lists(scheduler=no_workers.address)


def test_unreachable_scheduler_is_reported(short_timeouts):
    with socket.socket() as closed:  # bound, so that nobody else can listen there
        closed.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{closed.getsockname()[1]}"
        with pytest.raises(hmrec.HmrecError, match=f"No Dask scheduler answers at {address}"):
            build_lists(scheduler=address)


def test_invalid_scheduler_address_is_rejected():
    with pytest.raises(hmrec.HmrecError, match="takes an address such as"):
        build_lists(scheduler="tcp://127.0.0.1:port")


def test_missing_cluster_extra_is_reported(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(hmrec.HmrecError, match=r"\[cluster\]"):
        build_lists(scheduler="tcp://127.0.0.1:1")
