import pyarrow as pa
import pyarrow.compute as pc

import hmrec


@hmrec.step
def purchase_rate(training_rows, *, seed):
    """The share of the training rows that were bought. One row."""
    return pa.table({"rate": [pc.mean(training_rows["bought"].cast("float64")).as_py()], "seed": [seed]})


@hmrec.step
def shallow_ranker(ranker_features, purchase_rate):
    """The candidates, scored by their prior."""
    scores = pc.add(ranker_features["prior"], purchase_rate["rate"][0])
    return ranker_features.select(["customer", "article", "source"]).append_column("score", scores)
