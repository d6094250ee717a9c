"""Write the lists of a peer library's models, one parquet file for each point of a small grid.

HISTORY has customer_id, article_id and age (days before the cut-off, from 1). Each output has
customer_id, rank (from 1) and article_id. Bought articles may be recommended, unless nobody in the log has bought
one twice. Short lists, and those of unknown customers, are refilled with recent best sellers.
"""

import argparse
import warnings
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

K = 12


def compute_weights(history: pd.DataFrame, half_life: int) -> pd.DataFrame:
    """Return a weight for each customer and article. The logarithm limits that of frequent repeats."""
    decayed = history.assign(weight=0.5 ** (history["age"] / half_life))
    pairs = decayed.groupby(["customer", "article"], as_index=False)["weight"].sum()
    return pairs.assign(weight=np.log1p(pairs["weight"]).astype(np.float32))


def find_best_sellers(history: pd.DataFrame) -> pd.DataFrame:
    """Return the K articles with the highest sum of 1 / age over the last 15 days, then older ones by count."""
    sales = history.assign(recent=(history["age"] <= 15) / history["age"], rows=1)
    return sales.groupby("article")[["recent", "rows"]].sum().nlargest(K, ["recent", "rows"]).reset_index()


def refill_lists(personal: pd.DataFrame, refill: pd.DataFrame) -> pd.DataFrame:
    """Return the first K of `personal` and then `refill`. Both hold (customer, article), each customer's best first."""
    lists = pd.concat([personal[["customer", "article"]], refill]).drop_duplicates()
    lists["rank"] = lists.groupby("customer").cumcount() + 1
    return lists[lists["rank"] <= K].sort_values(["customer", "rank"])


def compute_grid_lists(library: str, history: pd.DataFrame, buyers: pd.Series) -> Iterator[tuple[str, pd.DataFrame]]:
    # The libraries live in different environments, so only the named one can be imported.
    grid = import_module(f"{library}_grid")
    threadpool_limits(1, "blas")  # as implicit advises; it reaches only the libraries loaded by now
    customer, customers = pd.factorize(pd.concat([history["customer_id"], buyers]))
    article, articles = pd.factorize(history["article_id"])
    coded = pd.DataFrame({"customer": customer[: len(history)], "article": article, "age": history["age"]})
    requested = np.unique(customer[len(history) :])
    known = requested[requested <= coded["customer"].max()]
    refill = pd.DataFrame({"customer": requested}).merge(find_best_sellers(coded)[["article"]], how="cross")
    excludes_bought = not coded.duplicated(["customer", "article"]).any()

    for name, half_life, model in grid.create_models(coded):
        lists = refill_lists(
            grid.compute_lists(model, compute_weights(coded, half_life), known, K, excludes_bought), refill
        )
        columns = {
            "customer_id": customers[lists["customer"]],
            "rank": lists["rank"].to_numpy(),
            "article_id": articles[lists["article"]],
        }
        yield f"{name}-halflife{half_life}", pd.DataFrame(columns)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library", choices=["ease", "implicit", "rectools"])
    parser.add_argument("history", type=Path)
    parser.add_argument("out", type=Path, help="the directory to write to")
    parser.add_argument("--customers", type=Path, required=True, help="parquet: the customers who get a list")
    arguments = parser.parse_args()

    warnings.filterwarnings("ignore", "Method expects CSR input")  # about a matrix that implicit made itself
    history = pd.read_parquet(arguments.history)
    # Codes follow the order of the rows, and a model's random start follows the codes.
    history = history.sort_values(["customer_id", "article_id", "age"], ignore_index=True)
    buyers = pd.read_parquet(arguments.customers)["customer_id"]
    arguments.out.mkdir(parents=True, exist_ok=True)
    for name, lists in compute_grid_lists(arguments.library, history, buyers):
        lists.to_parquet(arguments.out / f"{name}.parquet", index=False)


if __name__ == "__main__":
    main()
