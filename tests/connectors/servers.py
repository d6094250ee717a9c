"""A real PostgreSQL and a real S3 server, each a process of its own that listens on 127.0.0.1 only."""

import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

PASSWORD = "made-up-s3same"


def find_free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not (result := condition()):
        assert time.monotonic() < deadline, "condition not met within 60 seconds"
        time.sleep(0.02)
    return result


@contextmanager
def run_server(command, log, ready, **options):
    with log.open("w") as stream, subprocess.Popen(command, stdout=stream, stderr=stream, **options) as process:
        try:
            wait_until(lambda: ready in log.read_text() or process.poll() is not None)
            assert process.poll() is None, log.read_text()
            yield
        finally:
            process.send_signal(signal.SIGQUIT if "postgres" in str(command[0]) else signal.SIGKILL)


@contextmanager
def run_postgres_server():
    """Start a server and yield its URL, without a database name."""
    initdb = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    if not initdb:
        pytest.skip("PostgreSQL is not installed: there is no initdb")
    options = {"user": "nobody"} if os.geteuid() == 0 else {}  # it refuses to run as root
    with tempfile.TemporaryDirectory() as name:
        directory, port = Path(name), str(find_free_port())
        (directory / "password").write_text(PASSWORD)
        if options:
            shutil.chown(directory, **options)
        login = ["--username=shop", "--pwfile=password", "--auth=scram-sha-256"]
        command = [initdb, "data", *login, "--no-sync", "--no-locale", "--encoding=UTF8"]
        subprocess.run(command, check=True, capture_output=True, cwd=directory, **options)
        command = [Path(initdb).with_name("postgres"), "-D", "data", "-F", "-h", "127.0.0.1", "-p", port, "-k", ""]
        with run_server(command, directory / "log", "ready to accept", cwd=directory, **options):
            yield f"postgresql://shop:{PASSWORD}@127.0.0.1:{port}"


@contextmanager
def run_s3_server(directory):
    """Start a server and yield the environment variables that point boto3 to it and to nothing else."""
    port = str(find_free_port())
    variables = {
        "AWS_ENDPOINT_URL": f"http://127.0.0.1:{port}",
        "AWS_ENDPOINT_URL_S3": "",
        "AWS_ACCESS_KEY_ID": "made-up",
        "AWS_SECRET_ACCESS_KEY": PASSWORD,
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_CONFIG_FILE": os.devnull,
        "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
    }
    command = [sys.executable, "-m", "moto.server", "--host", "127.0.0.1", "--port", port]
    with run_server(command, directory / "log", "Running on", env=os.environ | variables | {"MOTO_SERVICE": "s3"}):
        yield variables
