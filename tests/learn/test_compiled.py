"""The disk cache of compiled kernels."""

import runpy
from pathlib import Path

import pytest

KERNEL_SOURCE = (
    "from hmrec.learn.compiled import compile_exact\n\n@compile_exact\ndef double(number):\n    return 2 * number\n"
)


@pytest.mark.parametrize("pattern", ["*.nbi", "*.nbc"])
def test_empty_cache_file_is_replaced(monkeypatch, pattern):
    Path("kernel.py").write_text(KERNEL_SOURCE)
    monkeypatch.syspath_prepend(Path.cwd())

    def count_cache_hits():
        kernel = runpy.run_module("kernel", run_name="__main__")["double"]
        assert kernel(21) == 42
        return kernel.stats.cache_hits.total()

    assert count_cache_hits() == 0
    (cache_file,) = Path("__pycache__").glob(pattern)
    cache_file.write_bytes(b"")
    assert [count_cache_hits(), count_cache_hits()] == [0, 1]
