"""The shortlists behind `similar` and `together`, for when there are too many articles to compare in SQL."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hmrec.engine.session import Job
from hmrec.engine.steps import step
from hmrec.learn.arrays import Floats, get_codes, get_matrix, normalize_rows
from hmrec.learn.eligibility import exclude_own_groups
from hmrec.learn.neighbours import search_nearest

NO_PAIRS = pa.table(dict.fromkeys(["customer", "article"], pa.array([], pa.int32())))
COSINE_WEIGHT = 4
"""As in together_scores.sql."""


@step(directory="related")
def similar_pairs(
    query_articles: pa.Table, target_articles: pa.Table, *, job: Job, related: Mapping[str, Any]
) -> pa.Table:
    """Each given article's nearest, and its nearest of the same category. The most similar are among those."""
    queries, targets = _drop_null_vectors(query_articles), _drop_null_vectors(target_articles).sort_by("position")
    bonus, count = targets["selling_bonus"].to_numpy(), related["depth"]
    pairs = [_find_nearest(job, queries, targets, bonus, count)]
    for category in pc.unique(queries.filter(pc.field("category_bonus") > 0)["category"]):
        is_query, is_target = (pc.equal(table["category"], category).fill_null(False) for table in (queries, targets))
        category_bonus = bonus[is_target.to_numpy()]
        pairs.append(_find_nearest(job, queries.filter(is_query), targets.filter(is_target), category_bonus, count))
    return pa.concat_tables(pairs)


@step(directory="related")
def together_pairs(
    query_articles: pa.Table, target_articles: pa.Table, *, job: Job, related: Mapping[str, Any]
) -> pa.Table:
    """The articles that would go best with each given one if they shared no basket."""
    queries, targets = _drop_null_vectors(query_articles), _drop_null_vectors(target_articles).sort_by("position")
    return _find_nearest(job, queries, targets, np.log(targets["appeal"].to_numpy()) / COSINE_WEIGHT, related["depth"])


def _drop_null_vectors(table: pa.Table) -> pa.Table:
    return table.filter(pc.field("vector").is_valid())


def _find_nearest(job: Job, queries: pa.Table, targets: pa.Table, bonus: Floats, count: int) -> pa.Table:
    """Return (given_article, article) for each query's best `count` targets of other groups, by cosine plus `bonus`."""
    pairs = NO_PAIRS
    if len(queries) and len(targets):
        group = "bought_group" if "bought_group" in queries.column_names else "article"  # as in plans stored by 0.2.0
        eligibility = exclude_own_groups(get_codes(queries, group), get_codes(targets, group))
        query_matrix = np.column_stack([normalize_rows(get_matrix(queries)), np.ones(len(queries), np.float32)])
        target_matrix = np.column_stack([normalize_rows(get_matrix(targets)), bonus.astype(np.float32)])
        space = get_codes(queries, "article"), query_matrix, get_codes(targets, "article"), target_matrix
        pairs = search_nearest(job, *space, NO_PAIRS, count, eligibility)
    return pa.table({"given_article": pairs["customer"], "article": pairs["article"]})
