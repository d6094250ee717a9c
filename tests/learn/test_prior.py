from datetime import date

import numpy as np
import pyarrow as pa

from hmrec.learn.prior import prior_weights


def test_weights_that_made_the_purchases_are_found():
    random, customers, candidates = np.random.default_rng(0), 4000, 10
    probabilities = random.random((customers, candidates, 3)) ** 4
    odds = probabilities @ [3, 1, 0]
    bought = (odds.cumsum(axis=1) < random.random((customers, 1)) * odds.sum(axis=1, keepdims=True)).sum(axis=1)
    rows = {
        "cutoff": [date(2024, 1, 1)] * odds.size,
        "customer": np.repeat(np.arange(customers), candidates),
        "article": np.tile(np.arange(candidates), customers),
        "importance": np.where(np.arange(candidates) == bought[:, None], 1, np.nan).ravel(),
        "chances": pa.StructArray.from_arrays(list(probabilities.reshape(-1, 3).T), ["a", "b", "c"]),
    }
    weights = np.array(list(prior_weights(pa.table(rows))["weights"][0].as_py().values()))
    np.testing.assert_allclose(weights / weights.sum(), [0.75, 0.25, 0], atol=0.03)
