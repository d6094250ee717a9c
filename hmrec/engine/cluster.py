"""Shards on a Dask cluster whose workers see the build directory at the same path."""

import importlib.metadata
import logging
import uuid
from collections.abc import Iterator, Mapping
from concurrent.futures import Future, wait
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import Any

from hmrec.engine.error_translation import translate_errors
from hmrec.engine.executor import Cost
from hmrec.engine.session import Limits, spawn_thread
from hmrec.engine.shards import Shard
from hmrec.errors import HmrecError, UsageError

TIMEOUT_SECONDS = 10
"""How long to wait for the scheduler, and for a first worker."""

MAX_POLLS_WITHOUT_WORKERS = 6
"""How many such timeouts a build waits for a cluster that has lost every worker."""

SCHEDULER_PACKAGES = ("hmrec", "duckdb")
"""The scheduler deserializes each task, which imports these."""
WORKER_PACKAGES = (*SCHEDULER_PACKAGES, "numba", "llvmlite", "numpy", "pyarrow")
"""Another version of these could give other lists under the same fingerprint."""


class Cluster:
    def __init__(self, dask: Any, client: Any, address: str, limits: Limits) -> None:
        self._dask, self._client, self._address, self._limits = dask, client, address, limits
        self._executor = client.get_executor(pure=False)

    def submit(self, shard: Shard) -> Future[Mapping[str, Cost]]:
        limits = replace(
            self._limits, threads=1, spill_directory=self._limits.spill_directory.with_name(uuid.uuid4().hex)
        )
        with self._translate_dask_errors():
            future = self._executor.submit(shard.run_remotely, limits)
        return spawn_thread(partial(self._wait_for_result, future))

    def check(self) -> None:
        """Raise HmrecError if the cluster cannot run shards."""
        with self._translate_dask_errors():
            try:
                self._client.wait_for_workers(1, timeout=TIMEOUT_SECONDS)
            except TimeoutError:
                raise self._create_no_workers_error() from None
            for package in WORKER_PACKAGES:
                self._check_version(package)
            self._check_shared_directory()

    def _check_version(self, package: str) -> None:
        expected_version = importlib.metadata.version(package)
        versions = self._client.run(importlib.metadata.version, package, on_error="return")
        versions = {f"worker {address}": version for address, version in sorted(versions.items())}
        if package in SCHEDULER_PACKAGES:
            try:
                versions["scheduler"] = self._client.run_on_scheduler(importlib.metadata.version, package)
            except ImportError as error:
                versions["scheduler"] = error
        for machine, version in versions.items():
            if version != expected_version:
                installed = f"{package} {version}" if isinstance(version, str) else f"no {package}"
                raise HmrecError(
                    f"The {machine} has {installed}. Install {package} {expected_version} there, as it is here."
                )

    def _check_shared_directory(self) -> None:
        probe = self._limits.spill_directory.with_name(f"{uuid.uuid4().hex}.probe")
        with translate_errors("the build directory"):
            probe.touch()
        visibility = self._client.run(probe.exists, on_error="return")
        if unshared_workers := sorted(worker for worker, exists in visibility.items() if exists is not True):
            raise HmrecError(
                f"The build directory is not shared: {', '.join(unshared_workers)} cannot see {probe.parent}. "
                "Put --out on storage that every worker mounts at the same path."
            )

    def _wait_for_result(self, future: Future[Mapping[str, Cost]]) -> Mapping[str, Cost]:
        """Return a shard's costs. Raise HmrecError if no worker is left, because Dask would wait indefinitely."""
        with self._translate_dask_errors():
            empty_poll_count = 0
            while not wait([future], timeout=TIMEOUT_SECONDS).done:
                empty_poll_count = 0 if self._client.nthreads() else empty_poll_count + 1
                if empty_poll_count == MAX_POLLS_WITHOUT_WORKERS:
                    raise self._create_no_workers_error()
            return future.result()

    def _create_no_workers_error(self) -> HmrecError:
        address = self._address
        return HmrecError(f"The scheduler at {address} has no workers. Start one: dask worker {address}")

    @contextmanager
    def _translate_dask_errors(self) -> Iterator[None]:
        try:
            yield
        except HmrecError:
            raise
        except self._dask.KilledWorker as error:
            advice = "Increase their memory, or the shard count with --set shards=N."
            raise HmrecError(f"A shard task killed several Dask workers. {advice} ({error})") from None
        except Exception as error:  # a lost scheduler raises any of several exception types
            raise HmrecError(
                f"The cluster at {self._address} failed. Build again: finished shards are kept. ({error!r})"
            ) from error


@contextmanager
def connect_cluster(address: str, limits: Limits) -> Iterator[Cluster]:
    try:
        dask = importlib.import_module("distributed")
    except ImportError:
        raise UsageError('--scheduler needs the cluster extra: pip install ".[cluster]"') from None
    try:
        client = dask.Client(address, timeout=TIMEOUT_SECONDS, set_as_default=False)
    except ValueError as error:
        raise UsageError(f"--scheduler takes an address such as tcp://HOST:8786, not {address!r}: {error}") from None
    except OSError as error:
        raise HmrecError(f"No Dask scheduler answers at {address}: {error}") from None
    # Dask logs the traceback of a lost scheduler too, which `_translate_dask_errors` already reports.
    logger = logging.getLogger("distributed.client")
    logger.addFilter(traceback_filter := lambda record: not record.exc_info)
    try:
        cluster = Cluster(dask, client, address, limits)
        cluster.check()
        yield cluster
    finally:
        client.close()
        logger.removeFilter(traceback_filter)
