"""Marks the cases of a test that `make test-quick` leaves out."""

import pytest


def mark_slow_after(count, cases):
    return [
        pytest.param(*(case if isinstance(case, tuple) else [case]), marks=[pytest.mark.slow] * (index >= count))
        for index, case in enumerate(cases)
    ]
