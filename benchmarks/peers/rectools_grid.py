"""RecTools' models for lists.py."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from implicit.cpu.als import AlternatingLeastSquares
from implicit.nearest_neighbours import TFIDFRecommender
from numpy.typing import NDArray
from rectools import Columns
from rectools.dataset import Dataset
from rectools.models import ImplicitALSWrapperModel, ImplicitItemKNNWrapperModel, PureSVDModel
from rectools.models.base import ModelBase


def create_models(history: pd.DataFrame) -> Iterator[tuple[str, int, ModelBase]]:
    """Yield each model with its name and the half-life of a purchase in days."""
    articles = history["article"].nunique()
    for factors, half_life in ((32, 30), (128, 30), (256, 60)):
        if factors < min(articles, history["customer"].nunique()):
            yield f"svd-factors{factors}", half_life, PureSVDModel(factors, random_state=0)
    yield "knn-tfidf-k100", 30, ImplicitItemKNNWrapperModel(TFIDFRecommender(K=100))
    als = AlternatingLeastSquares(128, regularization=10, alpha=10, iterations=8, random_state=0)
    yield "als-factors128", 60, ImplicitALSWrapperModel(als)


def compute_lists(
    model: ModelBase, pairs: pd.DataFrame, customers: NDArray[np.intp], k: int, excludes_bought: bool
) -> pd.DataFrame:
    interactions = pairs.rename(columns={"customer": Columns.User, "article": Columns.Item})
    interactions[Columns.Datetime] = pd.Timestamp(0)  # required, but read by none of these models
    dataset = Dataset.construct(interactions)
    lists = model.fit(dataset).recommend(customers, dataset, k, filter_viewed=excludes_bought)
    return lists.rename(columns={Columns.User: "customer", Columns.Item: "article"})
