"""implicit's models for lists.py."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from implicit.cpu.als import AlternatingLeastSquares
from implicit.cpu.bpr import BayesianPersonalizedRanking
from implicit.nearest_neighbours import BM25Recommender, CosineRecommender
from implicit.recommender_base import RecommenderBase
from numpy.typing import NDArray
from scipy.sparse import csr_matrix


def create_models(history: pd.DataFrame) -> Iterator[tuple[str, int, RecommenderBase]]:
    """Yield each model with its name and the half-life of a purchase in days."""
    als = AlternatingLeastSquares(192, regularization=10, alpha=10, iterations=8, random_state=0)
    yield "als-factors192", 30, als
    # BPR ignores weights. A small log needs more passes than a large one for as many updates.
    passes = int(np.clip(20_000_000 // len(history), 15, 100))
    bpr = BayesianPersonalizedRanking(64, learning_rate=0.1, iterations=passes, num_threads=1, random_state=0)
    yield "bpr-factors64", 180, bpr
    yield "knn-cosine-k5", 30, CosineRecommender(K=5)
    yield "knn-bm25-k20", 180, BM25Recommender(K=20)


def compute_lists(
    model: RecommenderBase, pairs: pd.DataFrame, customers: NDArray[np.intp], k: int, excludes_bought: bool
) -> pd.DataFrame:
    weights = csr_matrix((pairs["weight"], (pairs["customer"], pairs["article"])))
    model.fit(weights, show_progress=False)
    if isinstance(model, CosineRecommender | BM25Recommender):
        weights = weights.astype(np.float64)  # their scorer takes nothing else
    articles, _ = model.recommend(customers, weights[customers], N=k, filter_already_liked_items=excludes_bought)
    lists = pd.DataFrame({"customer": np.repeat(customers, articles.shape[1]), "article": articles.ravel()})
    return lists[lists["article"] >= 0]  # short lists are padded with -1
