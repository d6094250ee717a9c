"""One DuckDB instance and its running jobs: slots, progress, and cancellation."""

import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import FIRST_EXCEPTION, Future, wait
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import duckdb

from hmrec.engine.error_translation import translate_errors
from hmrec.engine.quoting import is_safe_to_parenthesize
from hmrec.errors import ModelError

Connection = duckdb.DuckDBPyConnection


class StoppedError(Exception):
    """Raised in work that is still going after an interrupt or another node's failure."""


@dataclass(frozen=True)
class Limits:
    threads: int
    memory_bytes: int
    """For the whole process."""
    spill_directory: Path

    @property
    def slot_count(self) -> int:
        """How many nodes or shards run at once. Each needs memory of its own."""
        return max(1, min(self.threads, self.memory_bytes // 900_000_000))

    def connect(self, macros: Mapping[str, str]) -> Connection:
        # Python, the libraries, Arrow tables and vectors are not counted in DuckDB's memory_limit.
        duckdb_bytes = max(int(self.memory_bytes * 0.55) - 250_000_000, self.memory_bytes // 4)
        connection = connect(
            threads=self.threads, memory_limit=f"{duckdb_bytes}B", temp_directory=str(self.spill_directory)
        )
        for name, macro in macros.items():
            if not is_safe_to_parenthesize(macro):
                raise ModelError(f"sql/macros/{name}.sql must hold one statement.")
            with translate_errors(f"sql/macros/{name}.sql", macro):
                connection.execute(macro)
        return connection.execute("set global parquet_metadata_cache = true")


def connect(**config: str | int) -> Connection:
    offline = {"autoinstall_known_extensions": False, "python_enable_replacements": False}
    connection = duckdb.connect(config={**offline, **config})
    connection.execute("set global enable_external_file_cache = false; set enable_progress_bar = false")
    return connection


@dataclass(eq=False)
class Job:
    """A piece of running work. Python steps report through it, and are stopped there."""

    label: str = ""
    threads: int = 1
    stopping: threading.Event = field(default_factory=threading.Event)
    started: float = field(default_factory=time.monotonic)
    done: float | None = None
    steps: set[Future[Any]] = field(default_factory=set)
    """Of a stage: the work that is known so far."""

    def report(self, done: float | None = None) -> None:
        if self.stopping.is_set():
            raise StoppedError
        self.done = done


ProgressCallback = Callable[[Sequence[Job]], None]
"""Receives the stage and then the running jobs, or an empty sequence at the end."""


class Session:
    def __init__(
        self, limits: Limits, macros: Mapping[str, str], progress_callback: ProgressCallback | None = None
    ) -> None:
        self.limits, self._progress_callback = limits, progress_callback
        self.connection = limits.connect(macros)
        self._slots = threading.Semaphore(limits.slot_count)
        self._stopping = threading.Event()
        self._lock = threading.Lock()
        self._cursors: dict[Job, Connection] = {}
        self._active_jobs: list[Job] = []
        self.stage = Job()

    def begin_stage(self, stage: str) -> None:
        """Start a stage, which takes over the remaining steps."""
        self.stage = Job(stage, steps={step for step in self.stage.steps.copy() if not step.done()})

    @contextmanager
    def track_job(self, label: str) -> Iterator[Job]:
        job = Job(label, self.limits.threads, self._stopping)
        self._active_jobs.append(job)
        try:
            yield job
        finally:
            self._active_jobs.remove(job)

    @contextmanager
    def acquire_slot(self, label: str = "") -> Iterator[tuple[Connection, Job]]:
        """Wait for a free core. Temporary views and tables made on the cursor end with it."""
        with self._slots, self.track_job(label) as job:
            with self._lock:
                job.report()
                cursor = self._cursors[job] = self.connection.cursor()
            try:
                if self._progress_callback:
                    cursor.execute("set enable_progress_bar_print = false; set enable_progress_bar = true")
                yield cursor, job
            finally:
                with self._lock:
                    del self._cursors[job]
                cursor.close()

    def supervise[T](self, task: Callable[[], T]) -> T:
        """Run `task` on another thread, so that this one can report progress and handle Ctrl-C."""
        future = spawn_thread(task)
        try:
            while not wait([future], timeout=0.2).done:
                self._report_progress()
            return future.result()
        except BaseException as error:
            self._stop(future, timeout=0.7 if isinstance(error, KeyboardInterrupt) else 30)
            raise
        finally:
            if self._progress_callback:
                self._progress_callback([])

    def _report_progress(self) -> None:
        if self._progress_callback:
            with self._lock:
                for job, cursor in self._cursors.items():
                    if 0 < (percent := cursor.query_progress()) < 100:
                        job.done = percent / 100
            self._progress_callback([self.stage, *(job for job in list(self._active_jobs) if job.label)])

    def _stop[T](self, future: Future[T], timeout: float) -> None:
        self._stopping.set()
        deadline = time.monotonic() + timeout
        while (self._cursors or not future.done()) and time.monotonic() < deadline:
            with self._lock, suppress(duckdb.Error):
                for cursor in self._cursors.values():
                    cursor.interrupt()
            time.sleep(0.02)

    def close(self) -> None:
        if not self._cursors:  # closing would wait for work that could not be interrupted
            self.connection.close()


def spawn_thread[T](task: Callable[[], T]) -> Future[T]:
    """Run `task` on a daemon thread. Unlike a pool's, such threads may wait for each other without deadlock."""
    future: Future[T] = Future()

    def run() -> None:
        try:
            future.set_result(task())
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return future


def gather_results[T](futures: Sequence[Future[T]]) -> list[T]:
    """Return all results in order, or raise the first exception as soon as it occurs."""
    for future in wait(futures, return_when=FIRST_EXCEPTION).done:
        future.result()
    return [future.result() for future in futures]
