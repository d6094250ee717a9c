"""Keeps the local modules that users' steps import from going stale in a long-lived process."""

import importlib
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from inspect import ismodule
from pathlib import Path

from hmrec.engine.step_dependencies import is_installed

_lock = threading.Lock()
_active_step_count = 0
_loaded_at_ns = time.time_ns()
_preloaded_modules: set[str] = set()
_previous_dont_write_bytecode = False


@contextmanager
def isolate_local_modules() -> Iterator[None]:
    """Make a step import its helper modules from their current source. Concurrent steps share the imports.

    No bytecode is written meanwhile: Python validates it by size and whole seconds, which a quick edit can preserve.
    """
    global _active_step_count, _preloaded_modules, _previous_dont_write_bytecode
    with _lock:
        if _active_step_count == 0:
            for name, path in _find_local_modules().items():
                if path.exists() and path.stat().st_mtime_ns > _loaded_at_ns:
                    del sys.modules[name]
            importlib.invalidate_caches()
            _preloaded_modules = set(sys.modules)
            _previous_dont_write_bytecode, sys.dont_write_bytecode = sys.dont_write_bytecode, True
        _active_step_count += 1
    try:
        yield
    finally:
        with _lock:
            _active_step_count -= 1
            if _active_step_count == 0:
                sys.dont_write_bytecode = _previous_dont_write_bytecode
                for name in _find_local_modules().keys() - _preloaded_modules:
                    del sys.modules[name]


def _find_local_modules() -> dict[str, Path]:
    """Return the source files of the imported modules that are not installed, other than the main script."""
    specs = {name: vars(module).get("__spec__") for name, module in sys.modules.copy().items() if ismodule(module)}
    return {
        name: Path(spec.origin)
        for name, spec in specs.items()
        if spec and spec.name == name and (spec.origin or "").endswith(".py") and not is_installed(spec.origin)
    }
