"""The ALS baseline: from a directory in Kaggle's H&M layout to a submission, with pandas and implicit."""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
from implicit.cpu.als import AlternatingLeastSquares
from scipy.sparse import csr_matrix
from threadpoolctl import threadpool_limits

K = 12


def create_submission(directory: Path) -> pd.DataFrame:
    log = pd.read_csv(directory / "transactions_train.csv", usecols=["t_dat", "customer_id", "article_id"])
    last_week = log["t_dat"] > str((pd.Timestamp(log["t_dat"].max()) - pd.Timedelta(days=7)).date())
    best_sellers = log["article_id"][last_week].value_counts().index[:K]
    customer, customers = pd.factorize(log["customer_id"])
    article, articles = pd.factorize(log["article_id"])
    del log
    counts = csr_matrix((np.ones(len(customer), dtype=np.float32), (customer, article)))

    with threadpool_limits(1, "blas"):  # as implicit advises: it runs its own threads on every core
        model = AlternatingLeastSquares(factors=64, iterations=15, random_state=0)
        model.fit(counts, show_progress=False)
        top, _ = model.recommend(np.arange(len(customers)), counts, N=K, filter_already_liked_items=False)

    article_ids = np.array([f"{article_id:010}" for article_id in articles], dtype=object)
    lists = pd.Series([" ".join(row) for row in article_ids[top].tolist()], index=customers)
    everybody = pd.read_csv(directory / "sample_submission.csv", usecols=["customer_id"])
    cold_start_list = " ".join(f"{article_id:010}" for article_id in best_sellers)
    return everybody.assign(prediction=everybody["customer_id"].map(lists).fillna(cold_start_list))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directory", type=Path)
    parser.add_argument("out", type=Path)
    arguments = parser.parse_args()
    create_submission(arguments.directory).to_csv(arguments.out, index=False)
