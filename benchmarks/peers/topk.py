"""hmrec's top-k beside implicit's, on the same vectors in one process: prints the seconds of each."""

import os
import time
from collections.abc import Callable

import numpy as np
from implicit.cpu.topk import topk

from hmrec.learn.topk import find_top_k

random = np.random.default_rng(0)
articles, customers = (random.standard_normal((rows, 128), np.float32) for rows in (84_000, 20_480))


def time_search(search: Callable[[np.ndarray], tuple[np.ndarray, np.ndarray]]) -> tuple[float, np.ndarray]:
    search(customers[:256])
    start_time = time.perf_counter()
    _, scores = search(customers)
    return time.perf_counter() - start_time, scores


hmrec_seconds, hmrec_scores = time_search(
    lambda queries: find_top_k(queries, articles, 12, threads=os.cpu_count() or 1)
)
implicit_seconds, implicit_scores = time_search(lambda queries: topk(articles, queries, 12))
np.testing.assert_allclose(hmrec_scores, implicit_scores, rtol=1e-4)
print(hmrec_seconds, implicit_seconds)
