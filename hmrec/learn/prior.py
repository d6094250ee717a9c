"""The weights of the prior, which is a weighted sum of chances."""

import numpy as np
import pyarrow as pa

from hmrec.engine.steps import step
from hmrec.learn.arrays import get_codes
from hmrec.learn.feature_matrix import KEYS

ITERATION_COUNT = 60


@step(directory="ranker", columns={"weights": "the weight of each field of `chances`"})
def prior_weights(prior_rows: pa.Table) -> pa.Table:
    """The weights under which what the customers bought was likeliest among their candidates. One row."""
    rows = prior_rows.sort_by([(key, "ascending") for key in KEYS])
    struct_type = rows.schema.field("chances").type
    if not len(rows):
        return pa.table({"weights": pa.array([None], struct_type)})
    chances = np.column_stack([field.to_numpy() for field in rows["chances"].flatten()]).astype(float)
    importance = np.nan_to_num(rows["importance"].to_numpy())
    keys = np.stack([get_codes(rows, "customer"), rows["cutoff"].cast(pa.int32()).to_numpy()])
    starts = np.flatnonzero(np.diff(keys, prepend=-2).any(axis=0))
    totals, group_importance = np.add.reduceat(chances, starts), np.add.reduceat(importance, starts)
    hits, importance = chances[importance > 0], importance[importance > 0]
    weights = 1 / np.maximum(totals.mean(axis=0), 1e-12)
    for _ in range(ITERATION_COUNT):  # a minorize-maximize step, which raises the likelihood
        observed = np.einsum("r,rc->c", importance / np.einsum("rc,c->r", hits, weights), hits)
        expected = np.einsum("r,rc->c", group_importance / np.einsum("rc,c->r", totals, weights), totals)
        weights *= (observed * weights + 1) / (expected * weights + 1)  # the 1 keeps every weight above 0
    weights *= len(totals) / np.einsum("rc,c->", totals, weights)
    return pa.table({"weights": pa.array([tuple(weights)], struct_type)})
