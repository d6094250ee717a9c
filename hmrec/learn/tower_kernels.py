"""Compiled loops of the two-tower model. The dense products between them run in NumPy."""

import numba
import numpy as np
from numpy.typing import NDArray

from hmrec.learn.arrays import Codes, Floats
from hmrec.learn.compiled import compile_reassociated, dot

Keys = NDArray[np.uint64]
Indexes = NDArray[np.int64]
Bytes = NDArray[np.uint8]
AGE_BAND_COUNT = 11
GATE_SAMPLE_STRIDE = 4
"""All samples share the few gates, so one sample in this many estimates their gradient."""

inline_loop = numba.njit(inline="always")
"""For helpers that take a matrix and a row index. Passing a view of the row costs more than the arithmetic on it."""


@compile_reassociated
def get_age_band(days: int) -> int:
    """Return 0 for the same day, then one band for each doubling from 1 day to 512."""
    band = 0
    while days > 0 and band < AGE_BAND_COUNT - 1:
        days, band = days >> 1, band + 1
    return band


@compile_reassociated
def generate_noise(keys: Keys, seed: int, dimensions: int) -> Floats:
    """Return uniform values of variance 1 that depend only on the key and the seed (SplitMix64)."""
    values = np.empty((len(keys), dimensions), np.float32)
    for row in range(len(keys)):
        state = keys[row] * np.uint64(0xD1342543DE82EF95) + np.uint64(seed) * np.uint64(0xA0761D6478BD642F)
        for axis in range(dimensions):
            state += np.uint64(0x9E3779B97F4A7C15)
            bits = (state ^ (state >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
            bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
            values[row, axis] = (np.float32(bits >> np.uint64(40)) / 2**23 - 1) * 3**0.5
    return values


@compile_reassociated
def normalize_vector(vector: Floats) -> np.float32:
    """Scale `vector` to length 1 in place, and return the factor."""
    scale = np.float32(1 / np.sqrt(dot(vector, vector) + np.float32(1e-12)))
    for axis in range(len(vector)):
        vector[axis] *= scale
    return scale


@inline_loop
def dot_rows(left: Floats, left_row: int, right: Floats, right_row: int) -> np.float32:
    total = np.float32(0)
    for axis in range(left.shape[1]):
        total += left[left_row, axis] * right[right_row, axis]
    return total


@inline_loop
def add_row(totals: Floats, row: int, weight: np.float32, source: Floats, source_row: int) -> None:
    for axis in range(totals.shape[1]):
        totals[row, axis] += weight * source[source_row, axis]


@inline_loop
def add_product(totals: Floats, row: int, left: Floats, left_row: int, right: Floats, right_row: int) -> None:
    for axis in range(totals.shape[1]):
        totals[row, axis] += left[left_row, axis] * right[right_row, axis]


@inline_loop
def _backpropagate_normalization(gradients: Floats, vectors: Floats, scales: Floats, row: int) -> None:
    projection, scale = dot_rows(gradients, row, vectors, row), scales[row]
    for axis in range(gradients.shape[1]):
        gradients[row, axis] = (gradients[row, axis] - projection * vectors[row, axis]) * scale


@compile_reassociated
def mark_first_purchases(customers: Codes, articles: Codes, article_count: int) -> NDArray[np.bool_]:
    """Return whether each row is its customer's first with its article. Rows are sorted by customer and time."""
    last_buyers, is_first = np.full(article_count, -1, np.int32), np.empty(len(articles), np.bool_)
    for row in range(len(articles)):
        is_first[row] = last_buyers[articles[row]] != customers[row]
        last_buyers[articles[row]] = customers[row]
    return is_first


@compile_reassociated
def gather_contexts(
    rows: Indexes, customers: Codes, articles: Codes, ages: Codes, random_bytes: Bytes, keep_below: int
) -> tuple[Codes, Bytes]:
    """Return the articles from which each of `rows` is predicted, ended by -1, and their age bands.

    A context holds the customer's latest earlier purchases, each kept if its random byte is under `keep_below`. The
    row's last byte decides whether the context starts with purchases of the same day, and on which side of the row.
    """
    length = random_bytes.shape[1] - 1
    contexts, bands = np.full((len(rows), length), -1, np.int32), np.zeros((len(rows), length), np.uint8)
    for sample, row in enumerate(rows):
        day_start, day_end = row, row + 1
        while day_start > 0 and customers[day_start - 1] == customers[row] and ages[day_start - 1] == ages[row]:
            day_start -= 1
            if row - day_start == length:
                break
        while day_end < min(len(ages), row + length) and customers[day_end] == customers[row]:
            if ages[day_end] != ages[row]:
                break
            day_end += 1
        side = random_bytes[sample, length] % 4
        same_day_count = min((row - day_start, day_end - row - 1, 0, 0)[side], length // 2)
        size = 0
        for entry in range(length):
            if entry >= same_day_count:
                other = day_start - 1 - (entry - same_day_count)
            else:
                other = row + 1 + entry if side else row - 1 - entry
            if other < 0 or customers[other] != customers[row]:
                break
            if random_bytes[sample, entry] < keep_below:
                contexts[sample, size], bands[sample, size] = articles[other], get_age_band(ages[other] - ages[row])
                size += 1
    return contexts, bands


@compile_reassociated
def index_articles(positives: Codes, article_count: int) -> tuple[Codes, Codes]:
    """Return the distinct `positives`, and for every article its index among them or -1."""
    indexes = np.full(article_count, -1, np.int32)
    for article in positives:
        indexes[article] = 0
    return _number_marked_entries(indexes), indexes


@compile_reassociated
def _number_marked_entries(indexes: Codes) -> Codes:
    """Number the entries of `indexes` that are 0 in place, and return their positions."""
    positions, count = np.empty(len(indexes), np.int32), 0
    for position in range(len(indexes)):
        if indexes[position] == 0:
            indexes[position], positions[count] = count, position
            count += 1
    return positions[:count]


@compile_reassociated
def encode_articles(
    articles: Codes, starts: Indexes, rows: Codes, weights: Floats, embeddings: Floats
) -> tuple[Floats, Floats]:
    """Return the unit vectors of `articles`, and the factors that normalized them."""
    vectors, scales = np.zeros((len(articles), embeddings.shape[1]), np.float32), np.empty(len(articles), np.float32)
    for index, article in enumerate(articles):
        for entry in range(starts[article], starts[article + 1]):
            add_row(vectors, index, weights[entry], embeddings, rows[entry])
        scales[index] = normalize_vector(vectors[index])
    return vectors, scales


@compile_reassociated
def encode_customers(
    contexts: Codes, bands: Bytes, attributes: Codes, vectors: Floats, gates: Floats, attribute_embeddings: Floats
) -> tuple[Floats, Floats]:
    """Return the customers' unit vectors, and the factors that normalized them."""
    queries, scales = np.zeros((len(contexts), vectors.shape[1]), np.float32), np.empty(len(contexts), np.float32)
    for sample in range(len(contexts)):
        for attribute in attributes[sample]:
            add_row(queries, sample, np.float32(1), attribute_embeddings, attribute)
        for entry in range(contexts.shape[1]):
            if contexts[sample, entry] < 0:
                break
            add_product(queries, sample, gates, bands[sample, entry], vectors, contexts[sample, entry])
        scales[sample] = normalize_vector(queries[sample])
    return queries, scales


@compile_reassociated
def compute_logit_gradients(odds: Floats, customers: Codes, positives: Codes) -> None:
    """Turn a square of exponentiated logits, with the positives on its diagonal, into the softmax loss's gradient.

    Another purchase of the same article or by the same customer is no negative.
    """
    for sample in range(len(odds)):
        row, positive_odds = odds[sample], odds[sample, sample]
        total = positive_odds
        customer, positive = customers[sample], positives[sample]
        for other in range(len(row)):
            is_masked = (customers[other] == customer) | (positives[other] == positive)
            row[other] = np.float32(0) if is_masked else row[other]
            total += row[other]
        row[sample] = positive_odds - total
        factor = np.float32(1) / total
        for other in range(len(row)):
            row[other] *= factor


@compile_reassociated
def backpropagate_customers(
    contexts: Codes,
    bands: Bytes,
    attributes: Codes,
    vectors: Floats,
    gates: Floats,
    queries: Floats,
    scales: Floats,
    query_gradients: Floats,
    indexes: Codes,
    vector_gradients: Floats,
    attribute_count: int,
) -> tuple[Floats, Floats]:
    """Return the gradients of the gates and the attribute embeddings, and add to `vector_gradients`.

    `indexes` has each article's row in `vector_gradients`, or -1 if the article is not updated.
    """
    gate_gradients = np.zeros_like(gates)
    attribute_gradients = np.zeros((attribute_count, vectors.shape[1]), np.float32)
    for sample in range(len(contexts)):
        _backpropagate_normalization(query_gradients, queries, scales, sample)
        for attribute in attributes[sample]:
            add_row(attribute_gradients, attribute, np.float32(1), query_gradients, sample)
        for entry in range(contexts.shape[1]):
            article, band = contexts[sample, entry], bands[sample, entry]
            if article < 0:
                break
            if indexes[article] >= 0:
                add_product(vector_gradients, indexes[article], gates, band, query_gradients, sample)
            if sample % GATE_SAMPLE_STRIDE == 0:
                add_product(gate_gradients, band, vectors, article, query_gradients, sample)
    return gate_gradients, attribute_gradients


@compile_reassociated
def sum_rows(values: Floats, indexes: Codes, row_count: int) -> Floats:
    """Return a matrix whose row i is the sum of the rows of `values` with the index i."""
    totals = np.zeros((row_count, values.shape[1]), np.float32)
    for row, index in enumerate(indexes):
        add_row(totals, index, np.float32(1), values, row)
    return totals


@compile_reassociated
def backpropagate_articles(
    articles: Codes,
    starts: Indexes,
    rows: Codes,
    weights: Floats,
    vectors: Floats,
    scales: Floats,
    vector_gradients: Floats,
    embedding_count: int,
) -> tuple[Codes, Floats]:
    """Return the embedding rows that `articles` use, and their gradients."""
    indexes = np.full(embedding_count, -1, np.int32)
    for article in articles:
        for entry in range(starts[article], starts[article + 1]):
            indexes[rows[entry]] = 0
    distinct = _number_marked_entries(indexes)
    gradients = np.zeros((len(distinct), vectors.shape[1]), np.float32)
    for index, article in enumerate(articles):
        _backpropagate_normalization(vector_gradients, vectors, scales, index)
        for entry in range(starts[article], starts[article + 1]):
            add_row(gradients, indexes[rows[entry]], weights[entry], vector_gradients, index)
    return distinct, gradients


@compile_reassociated
def apply_adagrad(
    rows: Codes, gradients: Floats, parameters: Floats, accumulators: Floats, decays: Floats, rate: np.float32
) -> None:
    """Take one Adagrad step on `rows` of `parameters`, with one accumulator and one weight decay for each row."""
    for index, row in enumerate(rows):
        accumulators[row] += dot_rows(gradients, index, gradients, index) / gradients.shape[1]
        retained, step_size = np.float32(1) - decays[row], rate / np.sqrt(accumulators[row] + np.float32(1e-12))
        for axis in range(gradients.shape[1]):
            parameters[row, axis] = retained * parameters[row, axis] - step_size * gradients[index, axis]
