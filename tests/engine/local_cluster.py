"""A real Dask scheduler and workers, each a process of its own that listens on 127.0.0.1 only."""

import json
import os
import subprocess
import sys
import time
from contextlib import contextmanager

import distributed

LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"The condition was still false after {seconds} s."
        time.sleep(0.05)
    return result


class LocalCluster:
    def __init__(self, directory):
        self.directory, self.processes = directory, []
        scheduler_file = directory / "scheduler.json"
        self.scheduler = self._start("dask_scheduler", "--port", "0", "--scheduler-file", scheduler_file)
        wait_until(lambda: scheduler_file.exists() and scheduler_file.read_text().rstrip().endswith("}"))
        self.address = json.loads(scheduler_file.read_text())["address"]
        self.client = distributed.Client(self.address, timeout=120, set_as_default=False)

    def add_workers(self, count=1, flags=(), **environment):
        expected = len(self.client.nthreads()) + count
        options = [self.address, "--nthreads", "1", "--no-nanny", "--local-directory", self.directory]
        workers = [self._start("dask_worker", *options, flags=flags, **environment) for _ in range(count)]
        wait_until(lambda: len(self.client.nthreads()) == expected)
        return workers

    def remove(self, worker):
        expected = len(self.client.nthreads()) - 1
        worker.kill()
        wait_until(lambda: len(self.client.nthreads()) == expected)

    def _start(self, program, *options, flags=(), **environment):
        command = [sys.executable, *flags, "-m", f"distributed.cli.{program}", *LOOPBACK, *options]
        with (self.directory / "log.txt").open("a") as log:
            process = subprocess.Popen(
                command, cwd=self.directory, env=os.environ | environment, stdout=log, stderr=log
            )
        self.processes.append(process)
        return process


@contextmanager
def run_cluster(directory):
    local_cluster = LocalCluster(directory)
    try:
        yield local_cluster
    finally:
        local_cluster.client.close()
        for process in local_cluster.processes:
            process.kill()
            process.wait()
