"""What the ranker takes from the two-tower model: customer vectors, candidates, and features of each candidate."""

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from hmrec.engine.session import Job
from hmrec.engine.steps import step
from hmrec.learn.arrays import (
    Codes,
    Floats,
    build_vector_table,
    find_indexes,
    get_codes,
    get_matrix,
    get_sorted_vectors,
)
from hmrec.learn.compiled import compile_reassociated
from hmrec.learn.eligibility import build_eligibility
from hmrec.learn.histories import get_attribute_tokens, sort_histories
from hmrec.learn.neighbours import search_nearest, split_pools
from hmrec.learn.tower_kernels import Indexes, Keys, add_product, dot_rows, get_age_band, normalize_vector
from hmrec.learn.tower_training import TEMPERATURE
from hmrec.learn.two_tower import Kind

PROFILE_LENGTH = 50
"""A customer's vector is made from their latest visits, until these hold this many articles."""
MATCHES = ("cosine", "last_cosine", "best_cosine")


@step(directory="ranker/vectors")
def customer_vectors(
    ranker_profiles: pa.Table, searched_customers: pa.Table, tower_model: pa.Table, *, horizon: int
) -> pa.Table:
    """Each customer's vector by the two-tower model, from their attributes and their latest purchases."""
    customers = np.sort(get_codes(searched_customers, "customer"))
    articles, vectors = _get_rows(tower_model, Kind.ARTICLE)
    attributes, embeddings = _get_rows(tower_model, Kind.ATTRIBUTE)
    queries = np.zeros((len(customers), vectors.shape[1]), np.float32)
    if len(attributes):  # a model stored in format 2 has none
        padded = np.vstack([embeddings, np.zeros(vectors.shape[1], np.float32)])  # the last row is for unknown tokens
        for tokens in get_attribute_tokens(searched_customers, customers).T:
            queries += padded[np.where(np.isin(tokens, attributes), np.searchsorted(attributes, tokens), -1)]
    starts, ends, owned, ages = _get_profiles(ranker_profiles, customers, articles.astype(np.int32))
    gates = _get_rows(tower_model, Kind.GATE)[1]
    _add_profiles(queries, starts, ends, owned, ages + np.int32(horizon // 2), vectors, gates)
    return build_vector_table("customer", customers, queries)


@step(
    directory="ranker/vectors",
    columns={
        "score": "cosine / temperature + ln(demand) + channel bias x preference: a log-probability",
        "rank": "1 for the customer's best article in the pool",
        "pool": "0 for the active articles, or a promotion's number",
    },
)
def ranker_nearest(
    customer_vectors: pa.Table,
    tower_model: pa.Table,
    searched_customers: pa.Table,
    ranker_pools: pa.Table,
    masked_pairs: pa.Table,
    list_pools: pa.Table | None = None,
    article_classes: pa.Table | None = None,
    customer_classes: pa.Table | None = None,
    allowed_classes: pa.Table | None = None,
    excluded_groups: pa.Table | None = None,
    *,
    job: Job,
) -> pa.Table:
    """For each customer, the allowed articles of each pool that they are likeliest to buy for the first time."""
    customers, directions = get_sorted_vectors(customer_vectors, "customer")
    keys, vectors = _get_rows(tower_model, Kind.ARTICLE)
    searches = searched_customers.take(find_indexes(customers, get_codes(searched_customers, "customer")))
    # The last two axes add an article's log demand, and its channel bias times the customer's preference.
    queries = np.ones((len(customers), vectors.shape[1] + 2), np.float32)
    np.divide(directions, np.float32(TEMPERATURE), out=queries[:, :-2])
    queries[:, -1] = _get_optional_column(searches, "channel_preference")
    depths = {row["pool"]: row["search_depth"] for row in list_pools.to_pylist() if row["pool"]} if list_pools else {}
    class_tables = (article_classes, customer_classes, allowed_classes, excluded_groups)
    results = []
    by_demand = ranker_pools.sort_by([("demand", "descending"), ("position", "ascending")])
    for number, pool in enumerate(split_pools(by_demand)):
        pool_articles, log_demand = get_codes(pool, "article"), np.log(pool["demand"].to_numpy()).astype(np.float32)
        pool_vectors = vectors[find_indexes(pool_articles, keys.astype(np.int32))]
        pool_matrix = np.column_stack([pool_vectors, log_demand, _get_optional_column(pool, "channel_bias")])
        groups = [(slice(None), depths[number], None)] if number in depths else _group_searches(searches)
        for rows, count, pool_size in groups:
            members, articles, matrix = customers[rows], pool_articles[:pool_size], pool_matrix[:pool_size]
            eligibility = build_eligibility(members, articles, number, *class_tables) if article_classes else None
            best = search_nearest(job, members, queries[rows], articles, matrix, masked_pairs, count, eligibility)
            ranks = _rank_within_runs(get_codes(best, "customer"))
            results.append(best.append_column("rank", [ranks]).append_column("pool", [np.full(len(best), number, "b")]))
    return pa.concat_tables(results)


@step(directory="ranker/vectors")
def ranker_matches(
    customer_vectors: pa.Table, matched_purchases: pa.Table, tower_model: pa.Table, shortlist: pa.Table
) -> pa.Table:
    """The shortlist with each article's cosine with the customer, their last visit and their nearest article."""
    customers, queries = get_sorted_vectors(customer_vectors, "customer")
    keys, vectors = _get_rows(tower_model, Kind.ARTICLE)
    articles = keys.astype(np.int32)
    rows, columns = (
        find_indexes(get_codes(shortlist, "customer"), customers),
        find_indexes(get_codes(shortlist, "article"), articles),
    )
    # Grouping the pairs by customer keeps the vectors of a customer's purchases in the cache.
    order = np.sort(rows.astype(np.int64) << 32 | np.arange(len(rows))).astype(np.uint32)
    profiles = _get_profiles(matched_purchases, customers, articles)
    for name, cosines in zip(MATCHES, _match_pairs(order, rows, columns, queries, *profiles, vectors), strict=True):
        shortlist = shortlist.append_column(name, pa.array(cosines, from_pandas=True))
    return shortlist


def _get_optional_column(table: pa.Table, name: str) -> Floats:
    """Return the column `name`, or zeros for a table of format 2, which lacks it."""
    return np.asarray(table[name].to_numpy() if name in table.column_names else np.zeros(len(table)), np.float32)


def _group_searches(searches: pa.Table) -> list[tuple[Indexes | slice, int, int | None]]:
    """Return the rows of `searches` that share a `count` and a `pool_size`, with those two. There is at least one."""
    keys = [name for name in ("count", "pool_size") if name in searches.column_names]  # format 2 has no pool_size
    numbered = searches.select(keys).append_column("row", [np.arange(len(searches))])
    groups = numbered.group_by(keys, use_threads=False).aggregate([("row", "list")])
    return [
        (rows.values.to_numpy(), group["count"], group.get("pool_size"))
        for group, rows in zip(groups.select(keys).to_pylist(), groups["row_list"], strict=True)
    ] or [(slice(None), 1, None)]


def _get_rows(model: pa.Table, kind: Kind) -> tuple[Keys, Floats]:
    """Return the sorted keys of one kind of row of `tower_model`, and their vectors."""
    rows = np.flatnonzero(get_codes(model, "kind") == kind)
    is_contiguous = len(rows) and rows[-1] - rows[0] < len(rows)
    part = model.slice(rows[0], len(rows)) if is_contiguous else model.take(rows)
    keys, matrix = part["key"].to_numpy(), get_matrix(part)
    order = slice(None) if (keys[:-1] < keys[1:]).all() else np.argsort(keys)
    matrix = matrix[order].view()
    matrix.flags.writeable = False  # one array type, so that each kernel is compiled once
    return keys[order], matrix


def _get_profiles(purchases: pa.Table, customers: Codes, articles: Codes) -> tuple[Indexes, Indexes, Codes, Codes]:
    """Return the range of each customer's latest purchases, and all purchases' article indexes and ages."""
    owners, owned, ages = sort_histories(purchases, customers, articles)
    bounds = np.searchsorted(owners, np.arange(len(customers) + 1, dtype=np.int32))
    return _trim_histories(bounds, ages), bounds[1:], owned, ages


@compile_reassociated
def _rank_within_runs(values: Codes) -> Codes:
    ranks = np.ones(len(values), np.int32)
    for index in range(1, len(values)):
        ranks[index] += ranks[index - 1] * (values[index] == values[index - 1])
    return ranks


@compile_reassociated
def _trim_histories(bounds: Indexes, ages: Codes) -> Indexes:
    starts = np.maximum(bounds[:-1], bounds[1:] - PROFILE_LENGTH)
    for customer in range(len(starts)):
        while starts[customer] > bounds[customer] and ages[starts[customer] - 1] == ages[starts[customer]]:
            starts[customer] -= 1
    return starts


@compile_reassociated
def _add_profiles(
    queries: Floats, starts: Indexes, ends: Indexes, owned: Codes, ages: Codes, vectors: Floats, gates: Floats
) -> None:
    for customer in range(len(queries)):
        for entry in range(ends[customer] - 1, starts[customer] - 1, -1):
            add_product(queries, customer, gates, get_age_band(ages[entry]), vectors, owned[entry])
        normalize_vector(queries[customer])


@compile_reassociated
def _match_pairs(
    order: NDArray[np.uint32],
    rows: Codes,
    columns: Codes,
    queries: Floats,
    starts: Indexes,
    ends: Indexes,
    owned: Codes,
    ages: Codes,
    vectors: Floats,
) -> Floats:
    """Return the rows of MATCHES, with NaN for a pair without vectors."""
    matches = np.full((len(MATCHES), len(rows)), np.nan, np.float32)
    for pair in order:
        customer, article = rows[pair], columns[pair]
        if customer < 0 or article < 0:
            continue
        matches[0, pair] = dot_rows(vectors, article, queries, customer)
        last_cosine = best_cosine = np.float32(-1)
        for entry in range(starts[customer], ends[customer]):
            if owned[entry] != article:
                cosine = dot_rows(vectors, article, vectors, owned[entry])
                best_cosine = max(best_cosine, cosine)
                last_cosine = max(last_cosine, cosine) if ages[entry] == ages[ends[customer] - 1] else last_cosine
        matches[1, pair], matches[2, pair] = last_cosine, best_cosine
    return matches
