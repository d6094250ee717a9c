"""The two-tower model's training loop: a sampled softmax over in-batch negatives, minimized by Adagrad."""

import math
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from itertools import batched
from typing import NamedTuple

import numpy as np

from hmrec.engine.session import Job
from hmrec.learn import tower_kernels as kernels
from hmrec.learn.arrays import Codes, Floats
from hmrec.learn.topk import limit_blas_threads
from hmrec.learn.tower_kernels import Indexes

TEMPERATURE = 0.12
GROUP_SIZE = 128
"""A batch is sorted by time and cut into groups of this size, whose positives are each other's negatives."""
MAX_BATCH_SIZE, MIN_STEP_COUNT, TARGET_STEP_COUNT = 4096, 20, 200
MIN_RUN_LENGTH, MAX_RUN_LENGTH = 8, 32
"""Targets are sampled in runs of consecutive purchases, which share most of their context. Long runs
would blur the weights of the ages, so they are used only where those are equal."""
PARALLEL_BATCH_COUNT = 2
"""This many batches compute their gradients from the same parameters, so no result depends on the thread count."""
CONTEXT_LENGTH, CONTEXT_DROPOUT = 39, 0.15
REFRESH_SHARE = 0.25
"""A step refreshes this many cached article vectors for each of its samples."""
LEARNING_RATE, ATTRIBUTE_LEARNING_RATE = 0.013, 0.006


class Parameters(NamedTuple):
    """Rows of weights, with Adagrad's sum of squared gradients and the weight decay of each row."""

    values: Floats
    accumulators: Floats
    decays: Floats


class Bags(NamedTuple):
    """For each article, a range of `rows` of the embeddings, with their `weights`."""

    starts: Indexes
    rows: Codes
    weights: Floats


@dataclass(frozen=True)
class Tower:
    embeddings: Parameters
    """Of the articles, and then of their tokens."""
    log_gates: Parameters
    attributes: Parameters


@dataclass(frozen=True)
class TrainingSet:
    """Purchases sorted by customer and time. Each value is an index into the arrays that it refers to."""

    customers: Codes
    articles: Codes
    ages: Codes
    customer_attributes: Codes
    bags: Bags


class VectorCache(NamedTuple):
    """The article vectors that contexts read. Encoding each context's articles would take a third of a step."""

    vectors: Floats
    refresh_schedule: list[Codes]
    """The articles that each step in turn encodes again, besides its positives."""


class StepResult(NamedTuple):
    """The gradients of one batch."""

    embedding_rows: Codes
    embeddings: Floats
    log_gates: Floats
    attributes: Floats
    encoded_articles: Codes
    encoded_vectors: Floats
    """The vectors that the step computed, for the cache."""


def train_tower(job: Job, tower: Tower, data: TrainingSet, age_weights: Floats, sample_count: int, seed: int) -> None:
    """Update `tower` in place from about `sample_count` first-time purchases, drawn by the weight of their age."""
    is_first = kernels.mark_first_purchases(data.customers, data.articles, len(data.bags.starts) - 1)
    targets = np.flatnonzero(is_first & (age_weights > 0)[data.ages])
    if not len(targets):
        return
    batch_size = min(MAX_BATCH_SIZE, GROUP_SIZE * max(2, sample_count // TARGET_STEP_COUNT // GROUP_SIZE))
    step_count = max(MIN_STEP_COUNT, sample_count // batch_size)
    weights = age_weights[data.ages[targets]]
    run_length = MAX_RUN_LENGTH if batch_size == MAX_BATCH_SIZE and np.ptp(weights) == 0 else MIN_RUN_LENGTH
    runs = _sample_runs(weights, step_count * batch_size // run_length, run_length, seed)
    cache = _create_vector_cache(tower, data, batch_size)
    compute_gradients = partial(
        _compute_gradients, tower, cache, data, targets, runs.reshape(step_count, -1), run_length, seed
    )
    with limit_blas_threads(), ThreadPoolExecutor(min(job.threads, PARALLEL_BATCH_COUNT)) as executor:
        for steps in batched(range(step_count), PARALLEL_BATCH_COUNT, strict=False):
            job.report(steps[0] / step_count)
            for result in list(executor.map(compute_gradients, steps)):
                _apply_gradients(tower, result)
                cache.vectors[result.encoded_articles] = result.encoded_vectors


def _create_vector_cache(tower: Tower, data: TrainingSet, batch_size: int) -> VectorCache:
    articles = np.arange(len(data.bags.starts) - 1, dtype=np.int32)
    vectors, _ = kernels.encode_articles(articles, *data.bags, tower.embeddings.values)
    purchased, _ = kernels.index_articles(data.articles, len(articles))
    return VectorCache(vectors, np.array_split(purchased, math.ceil(len(purchased) / (REFRESH_SHARE * batch_size))))


def _sample_runs(weights: Floats, count: int, run_length: int, seed: int) -> Indexes:
    """Return the start indexes of `count` runs in random order, by systematic sampling of the targets' `weights`."""
    generator = np.random.default_rng(seed)
    cumulative = np.cumsum(weights, dtype=np.float64)
    epoch_count = math.ceil(count * run_length / len(weights))
    epoch_size = math.ceil(count / epoch_count)
    epochs = []
    for offset in generator.random(epoch_count):
        centers = np.searchsorted(cumulative, (np.arange(epoch_size) + offset) / epoch_size * cumulative[-1])
        epochs.append(generator.permutation(centers - run_length // 2))
    return np.concatenate(epochs)[:count]


def _compute_gradients(
    tower: Tower,
    cache: VectorCache,
    data: TrainingSet,
    targets: Indexes,
    runs: Indexes,
    run_length: int,
    seed: int,
    step: int,
) -> StepResult:
    generator = np.random.default_rng([seed, step])
    rows = targets[(np.sort(runs[step])[:, None] + np.arange(run_length)).ravel() % len(targets)]
    random_bytes = generator.bit_generator.random_raw((len(rows), (CONTEXT_LENGTH + 1) // 8)).view(np.uint8)
    keep_below = round(256 * (1 - CONTEXT_DROPOUT))
    contexts, bands = kernels.gather_contexts(rows, data.customers, data.articles, data.ages, random_bytes, keep_below)
    # Only the batch's positives are updated, also where they are in a context, which halves the time of an update.
    articles, indexes = kernels.index_articles(data.articles[rows], len(cache.vectors))
    customers, positives = data.customers[rows], indexes[data.articles[rows]]
    encoded = np.concatenate([articles, cache.refresh_schedule[step % len(cache.refresh_schedule)]])
    vectors, vector_scales = kernels.encode_articles(encoded, *data.bags, tower.embeddings.values)

    gates = np.exp(tower.log_gates.values)
    inputs = (contexts, bands, data.customer_attributes[customers], cache.vectors, gates)
    queries, query_scales = kernels.encode_customers(*inputs, tower.attributes.values)

    query_gradients, positive_gradients = np.empty_like(queries), np.empty_like(queries)
    for group in np.argsort(data.ages[rows] + generator.random(len(rows))).reshape(-1, GROUP_SIZE):
        group_queries, group_positives = queries[group], vectors[positives[group]]
        logit_gradients = np.exp(group_queries @ group_positives.T * np.float32(1 / TEMPERATURE))
        kernels.compute_logit_gradients(logit_gradients, customers[group], positives[group])
        query_gradients[group] = logit_gradients @ group_positives
        positive_gradients[group] = logit_gradients.T @ group_queries

    vector_gradients = kernels.sum_rows(positive_gradients, positives, len(articles))
    gate_gradients, attribute_gradients = kernels.backpropagate_customers(
        *inputs, queries, query_scales, query_gradients, indexes, vector_gradients, len(tower.attributes.values)
    )
    embedding_rows, embedding_gradients = kernels.backpropagate_articles(
        articles, *data.bags, vectors, vector_scales, vector_gradients, len(tower.embeddings.values)
    )
    return StepResult(
        embedding_rows, embedding_gradients, gate_gradients * gates, attribute_gradients, encoded, vectors
    )


def _apply_gradients(tower: Tower, gradients: StepResult) -> None:
    rate = np.float32(LEARNING_RATE)
    kernels.apply_adagrad(gradients.embedding_rows, gradients.embeddings, *tower.embeddings, rate)
    for parameters, values, dense_rate in (
        (tower.log_gates, gradients.log_gates, rate),
        (tower.attributes, gradients.attributes, np.float32(ATTRIBUTE_LEARNING_RATE)),
    ):
        kernels.apply_adagrad(np.arange(len(values), dtype=np.int32), values, *parameters, dense_rate)
