"""The recipes in plain Python, from their definitions.

Each gives every article that it would offer a customer, with a score: the higher, the earlier in the list.
"""

import math
from collections import Counter

import numpy as np
import pytest


def sort_history(log):
    """Return the rows before the cut-off, by time and then by input order."""
    return sorted((row for row in log if row.age >= 1), key=lambda row: -row.age)


def get_customer_rows(log, customer):
    return [row for row in sort_history(log) if row.customer == customer]


def score_popular(log, days=15):
    scores = Counter()
    for row in sort_history(log):
        if row.age <= days:
            scores[row.article] += 1 / row.age
    return scores


def score_refill(log, days=15):
    """Past the end of `popular` come older sellers, by count."""
    older = {article: -1 / count for article, count in Counter(row.article for row in sort_history(log)).items()}
    return older | score_popular(log, days)


def score_repurchase(log, customer, windows=(7, 15, 23, 31)):
    chosen = []
    for newest, oldest in zip((0, *windows), windows, strict=False):
        counts = Counter(row.article for row in get_customer_rows(log, customer) if newest < row.age <= oldest)
        chosen += [article for article, _ in counts.most_common() if article not in chosen]
    return {article: -position for position, article in enumerate(chosen)}


def score_itemcf(log, customer, vectors, last_n=5, days=77):
    rows = [row for row in get_customer_rows(log, customer) if row.age <= days and row.article in vectors][-last_n:]
    if not rows:
        return score_repurchase(log, customer)
    total = sum(math.exp(1 / row.age) for row in rows)
    return {
        article: sum(math.exp(1 / row.age) / total * compute_cosine(vector, vectors[row.article]) for row in rows)
        for article, vector in vectors.items()
    }


def score_product2vec(log, customer, vectors, last_n=50, strategy="weighted_mean"):
    known = [vectors[row.article] for row in get_customer_rows(log, customer)[-last_n:] if row.article in vectors]
    if not known:
        return {}
    preference = {
        "weighted_mean": np.average(known, axis=0, weights=np.linspace(0.5, 1, len(known))),
        "mean": np.mean(known, axis=0),
        "recent": known[-1],
    }[strategy]
    return {article: compute_cosine(vector, preference) for article, vector in vectors.items()}


def compute_cosine(left, right):
    return np.dot(left, right) / np.linalg.norm(left) / np.linalg.norm(right)


def assert_agrees(articles, scores, fallback_scores, k=12, without=()):
    """Assert that `articles` are the best of `scores` and then of `fallback_scores`, in order, up to ties."""
    keys = {article: (0, score) for article, score in fallback_scores.items()}
    keys |= {article: (1, score) for article, score in scores.items()}
    best = sorted((key for article, key in keys.items() if article not in without), reverse=True)[:k]
    assert len(set(articles) - set(without)) == len(articles)
    assert np.array([keys[article] for article in articles]) == pytest.approx(np.array(best), abs=2e-6)


def compute_average_precision(articles, bought, k=12):
    hits = [rank for rank, article in enumerate(articles[:k], 1) if article in bought]
    return sum(count / rank for count, rank in enumerate(hits, 1)) / min(k, len(bought))
