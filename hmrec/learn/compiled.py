# mypy: allow-untyped-calls
"""The decorators that compile kernels with numba, and the kernels that all others call."""

import pickle
from collections.abc import Callable
from contextlib import suppress
from typing import Any, cast

import numba
import numpy as np
from numba.core.caching import FunctionCache
from numba.core.runtime.nrt import rtsys

from hmrec.learn.arrays import Floats


class _KernelCache(FunctionCache):
    """numba's disk cache, with a faster load and with recovery from truncated files."""

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        # The base class imports all of numba's lowering registries here, which only compilation needs.
        rtsys.initialize(target_context)
        try:
            return self._load_overload(sig, target_context)
        except EOFError, pickle.UnpicklingError:
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(OSError, EOFError, pickle.UnpicklingError):  # the kernel is compiled again in the next process
            super().save_overload(sig, data)


def _compile_kernel[Function: Callable[..., Any]](function: Function, fastmath: set[str], **extra: bool) -> Function:
    options: dict[str, Any] = {"nogil": True, "error_model": "numpy", "fastmath": fastmath, **extra}
    dispatcher: Any = numba.njit(**options)(function)
    with suppress(RuntimeError):  # no cache directory is writable, as in a read-only install with no home
        dispatcher._cache = _KernelCache(function)
    return cast(Function, dispatcher)


def compile_exact[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile `function` with strict floating-point arithmetic."""
    return _compile_kernel(function, set())


def compile_leaf[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile like `compile_exact`, without reference counts on the array arguments. It must allocate no array.

    For a small function that an inner loop calls, the counts cost more than the body.
    """
    return _compile_kernel(function, set(), _nrt=False)


def compile_fused[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile `function`, allowing fused multiply-add."""
    return _compile_kernel(function, {"contract"})


def compile_reassociated[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile `function`, also allowing sums to be reassociated. Their order is the same in each call."""
    return _compile_kernel(function, {"contract", "reassoc"})


@compile_reassociated
def dot(left: Floats, right: Floats) -> np.float32:
    total = np.float32(0)
    for index in range(len(left)):
        total += left[index] * right[index]
    return total
