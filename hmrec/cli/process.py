"""Process-wide tuning for the `hmrec` command. The Python API must not change these for its caller."""

import atexit
import ctypes
import gc
import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout

GC_THRESHOLD = 500_000
"""Imports allocate some 300,000 long-lived objects, which the default threshold scans again and again."""
SWITCH_INTERVAL_SECONDS = 0.0005
"""After each DuckDB call, a thread waits up to this long for the GIL. The default exceeds most calls' own time."""
_is_configured = False


def configure_process() -> None:
    """Handle SIGTERM, and tune garbage collection and idle threads. Call it before NumPy is imported."""
    global _is_configured
    _is_configured = True
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # as after Ctrl-C, temporary files are removed
    gc.set_threshold(GC_THRESHOLD)
    sys.setswitchinterval(SWITCH_INTERVAL_SECONDS)
    atexit.register(gc.freeze)  # skips the collections of interpreter shutdown
    # By default, idle OpenMP and OpenBLAS threads spin on cores that DuckDB needs.
    os.environ.setdefault("OMP_WAIT_POLICY", "passive")
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")


@contextmanager
def redirect_stdout_to_stderr() -> Iterator[None]:
    """Keep what users' models print, from Python, C libraries or subprocesses, out of the command's output."""
    sys.stdout.flush()
    saved_descriptor = os.dup(1)
    os.dup2(2, 1)
    try:
        with redirect_stdout(sys.stderr):
            yield
    finally:
        sys.stdout.flush()
        ctypes.CDLL(None).fflush(None)
        os.dup2(saved_descriptor, 1)
        os.close(saved_descriptor)


def disable_pandas_detection() -> None:
    """Keep PyArrow from importing pandas. Call it only if the command runs no user-defined Python.

    Where pandas is installed, PyArrow's first NumPy conversion imports it, which takes longer than `explain`
    itself. PyArrow tries only once, so one conversion is made here while that import fails.
    """
    if not _is_configured or "pandas" in sys.modules:
        return
    import pyarrow as pa

    sys.meta_path.insert(0, blocker := _PandasBlocker())
    try:
        pa.chunked_array([pa.array([0])]).to_numpy()
    finally:
        sys.meta_path.remove(blocker)


class _PandasBlocker:
    def find_spec(self, name: str, path: object, target: object = None) -> None:
        if name == "pandas":
            raise ModuleNotFoundError(name=name)
