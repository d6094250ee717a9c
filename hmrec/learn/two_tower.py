"""The ranker's vectors: a linear two-tower model of purchases, the catalogue and the customers' attributes.

An article's vector is its own embedding plus the weighted embeddings of its tokens, scaled to length 1. A customer's
is the sum of their attributes' embeddings and of their latest articles' vectors, each scaled axis by axis by a gate
for its age. Each first-time purchase is told from other purchases of about the same time, so a cosine measures lift
over demand. One base model learns from the whole history, and each cut-off updates it with the latest purchases.
"""

from enum import IntEnum

import numpy as np
import pyarrow as pa

from hmrec.engine.session import Job
from hmrec.engine.steps import step
from hmrec.learn import tower_kernels as kernels
from hmrec.learn.arrays import Codes, Floats, build_vector_table, get_codes, get_matrix
from hmrec.learn.histories import get_attribute_tokens, sort_histories
from hmrec.learn.tower_kernels import Keys
from hmrec.learn.tower_training import Bags, Parameters, Tower, TrainingSet, train_tower

DIMENSIONS = 128
ARTICLE_INIT_SCALE, TOKEN_INIT_SCALE = 0.01, 0.05
"""An article's own embedding starts small, so that a rare article is described by its tokens."""
INITIAL_LOG_GATE_SLOPE = -0.15
ARTICLE_WEIGHT_DECAY = 0.002
ACCUMULATOR_RETENTION = 0.25
"""An update keeps this share of the base model's Adagrad sums, which doubles its step size."""


class Kind(IntEnum):
    """The values of the column `kind`."""

    ARTICLE = 0
    GATE = 1
    ATTRIBUTE = 2
    TOKEN = 3


@step(
    directory="ranker/vectors",
    columns={
        "kind": "0 for an article's own embedding, 1 for the logarithm of a gate, 2 for an attribute, 3 for a token",
        "key": "the article's code, the age band or the token",
        "accumulator": "Adagrad's sum of squared gradients",
    },
)
def tower_base(
    base_purchases: pa.Table,
    base_weights: pa.Table,
    base_tokens: pa.Table,
    tower_customers: pa.Table,
    *,
    job: Job,
    seed: int,
) -> pa.Table:
    """The two-tower model's parameters after training on the whole history."""
    keys, data = _build_training_set(base_purchases, base_tokens, tower_customers)
    tower = _initialize_tower(keys, seed)
    _train(job, tower, data, base_weights, seed)
    parts = (tower.embeddings, tower.log_gates, tower.attributes)
    kinds = (Kind.ARTICLE, Kind.TOKEN, Kind.GATE, Kind.ATTRIBUTE)
    table = _build_table({kind: keys[kind] for kind in kinds}, np.vstack([part.values for part in parts]))
    return table.append_column("accumulator", [np.concatenate([part.accumulators for part in parts])])


@step(
    directory="ranker/vectors",
    columns={
        "kind": "0 for an article's vector, 1 for a gate, 2 for the embedding of a customer attribute",
        "key": "the article's code, the age band or the attribute's token",
    },
)
def tower_model(
    tower_base_over_base_period: pa.Table,
    update_purchases: pa.Table,
    update_weights: pa.Table,
    article_tokens: pa.Table,
    tower_customers: pa.Table,
    *,
    job: Job,
    seed: int,
) -> pa.Table:
    """The base model after training on the latest purchases, with a vector for each article, sold or not."""
    keys, data = _build_training_set(update_purchases, article_tokens, tower_customers)
    tower = _initialize_tower(keys, seed)
    article_count = len(keys[Kind.ARTICLE])
    tower.embeddings.values[:article_count][np.diff(data.bags.starts) > 1] = 0  # an unsold article is its tokens
    _load_parameters(tower, keys, tower_base_over_base_period)
    _train(job, tower, data, update_weights, seed + 1)
    vectors, _ = kernels.encode_articles(np.arange(article_count, dtype=np.int32), *data.bags, tower.embeddings.values)
    matrix = np.vstack([vectors, np.exp(tower.log_gates.values), tower.attributes.values])
    return _build_table({kind: keys[kind] for kind in (Kind.ARTICLE, Kind.GATE, Kind.ATTRIBUTE)}, matrix)


def _build_training_set(
    purchases: pa.Table, article_tokens: pa.Table, customer_tokens: pa.Table
) -> tuple[dict[Kind, Keys], TrainingSet]:
    """Return the sorted keys of each kind of parameter, and the purchases as indexes into those."""
    articles = np.sort(get_codes(article_tokens, "article"))
    tokens, bags = _build_bags(articles, article_tokens)
    customers = np.sort(get_codes(customer_tokens, "customer"))
    attribute_tokens = get_attribute_tokens(customer_tokens, customers)
    attributes = np.unique(attribute_tokens)
    keys = {
        Kind.ARTICLE: articles.astype(np.uint64),
        Kind.TOKEN: tokens,
        Kind.GATE: np.arange(kernels.AGE_BAND_COUNT, dtype=np.uint64),
        Kind.ATTRIBUTE: attributes,
    }
    attribute_rows = np.searchsorted(attributes, attribute_tokens).astype(np.int32)
    return keys, TrainingSet(*sort_histories(purchases, customers, articles), attribute_rows, bags)


def _build_bags(articles: Codes, table: pa.Table) -> tuple[Keys, Bags]:
    """Return the distinct tokens and, for each of `articles`, its own embedding followed by those of its tokens."""
    table = table.sort_by("article")
    token_lists = table["tokens"].combine_chunks()
    encoded = token_lists.flatten().dictionary_encode()
    tokens, ranks = np.unique(encoded.dictionary.to_numpy(), return_inverse=True)
    counts = token_lists.value_lengths().fill_null(0).to_numpy()
    token_starts = np.cumsum(counts) - counts
    own_rows = np.arange(len(articles))
    rows = np.insert(len(articles) + ranks[encoded.indices.to_numpy()], token_starts, own_rows)
    weights = np.insert(table["weights"].combine_chunks().flatten().to_numpy(), token_starts, 1)
    starts = np.append(token_starts + own_rows, len(rows))
    return tokens, Bags(starts.astype(np.int64), rows.astype(np.int32), weights.astype(np.float32))


def _initialize_tower(keys: dict[Kind, Keys], seed: int) -> Tower:
    def create_parameters(values: Floats, decayed_count: int = 0) -> Parameters:
        decays = np.where(np.arange(len(values)) < decayed_count, ARTICLE_WEIGHT_DECAY, 0)
        return Parameters(values, np.zeros(len(values), np.float32), decays.astype(np.float32))

    article_count = len(keys[Kind.ARTICLE])
    embeddings = kernels.generate_noise(np.concatenate([keys[Kind.ARTICLE], keys[Kind.TOKEN]]), seed, DIMENSIONS)
    embeddings[:article_count] *= ARTICLE_INIT_SCALE
    embeddings[article_count:] *= TOKEN_INIT_SCALE
    log_gates = np.outer(keys[Kind.GATE], np.full(DIMENSIONS, INITIAL_LOG_GATE_SLOPE)).astype(np.float32)
    attributes = kernels.generate_noise(keys[Kind.ATTRIBUTE], seed, DIMENSIONS) * np.float32(ARTICLE_INIT_SCALE)
    return Tower(
        create_parameters(embeddings, article_count), create_parameters(log_gates), create_parameters(attributes)
    )


def _load_parameters(tower: Tower, keys: dict[Kind, Keys], base: pa.Table) -> None:
    """Copy into `tower` each row of `base` whose key it has."""
    base_kinds, base_keys = get_codes(base, "kind"), base["key"].to_numpy()
    base_values, base_accumulators = get_matrix(base), base["accumulator"].to_numpy()
    for kind, parameters, offset in (
        (Kind.ARTICLE, tower.embeddings, 0),
        (Kind.TOKEN, tower.embeddings, len(keys[Kind.ARTICLE])),
        (Kind.GATE, tower.log_gates, 0),
        (Kind.ATTRIBUTE, tower.attributes, 0),
    ):
        base_rows = np.flatnonzero(base_kinds == kind)
        _, rows, matches = np.intersect1d(keys[kind], base_keys[base_rows], assume_unique=True, return_indices=True)
        parameters.values[offset + rows] = base_values[base_rows[matches]]
        parameters.accumulators[offset + rows] = ACCUMULATOR_RETENTION * base_accumulators[base_rows[matches]]


def _train(job: Job, tower: Tower, data: TrainingSet, weights: pa.Table, seed: int) -> None:
    """Train on the samples that `weights` allots to each age."""
    ages = get_codes(weights, "age")
    age_weights = np.zeros(max(ages.max(initial=0), data.ages.max(initial=0)) + 1, np.float32)
    age_weights[ages] = weights["weight"].to_numpy()
    train_tower(job, tower, data, age_weights, int(weights["sample_count"].to_numpy().sum()), seed)


def _build_table(keys: dict[Kind, Keys], matrix: Floats) -> pa.Table:
    kinds = np.repeat(np.array(list(keys), np.int8), [len(part) for part in keys.values()])
    return build_vector_table("key", np.concatenate(list(keys.values())), matrix).append_column("kind", [kinds])
