"""Article vectors from word2vec, with customers' purchases as sentences."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from hmrec.engine.session import Job
from hmrec.engine.steps import step
from hmrec.errors import UsageError
from hmrec.learn.arrays import Codes, build_vector_table, get_codes
from hmrec.learn.neighbours import find_nearest
from hmrec.optional_dependencies import describe_missing_gensim

SENTENCES_PER_REPORT = 2000


class Sentences:
    """Creates the sentences in each epoch, because 20 M purchases as Python lists would not fit in memory."""

    def __init__(self, job: Job, customers: Codes, articles: Codes, epochs: int) -> None:
        self._job, self._articles, self._epochs = job, articles, epochs
        self._ends = np.append(np.flatnonzero(np.diff(customers)) + 1, len(articles))
        self._words = np.arange(articles.max() + 1).astype(str).astype(object)  # gensim takes ints for rows
        self._epoch = -1

    def __len__(self) -> int:
        return len(self._ends)

    def __iter__(self) -> Iterator[list[str]]:
        self._epoch += 1
        for first in range(0, len(self), SENTENCES_PER_REPORT):
            if self._job.stopping.is_set():
                return  # gensim would hang if the thread that feeds it raised
            self._job.done = (self._epoch + first / len(self)) / self._epochs
            start = self._ends[first - 1] if first else 0
            ends = (self._ends[first : first + SENTENCES_PER_REPORT] - start).tolist()
            words = self._words[self._articles[start : start + ends[-1]]].tolist()
            yield from (words[begin:end] for begin, end in zip([0, *ends], ends, strict=False))


@step(directory="recipes/product2vec", section="product2vec")
def product2vec_vectors(
    product2vec_sentences: pa.Table,
    *,
    job: Job,
    min_count: int,
    dimensions: int,
    window: int,
    epochs: int,
    algorithm: str,
    negatives: int,
    hierarchical_softmax: bool,
    downsample: float,
    workers: int | None,
    repeatable_up_to: int,
    seed: int,
) -> pa.Table:
    """Each article's vector, fitted to what is bought just before and after it."""
    try:  # finding neighbours does not need it
        from gensim.models import Word2Vec
        from gensim.models.callbacks import CallbackAny2Vec
    except ModuleNotFoundError:
        raise UsageError(describe_missing_gensim()) from None

    words = get_codes(product2vec_sentences, "article")
    counts = np.bincount(words)
    articles = np.flatnonzero(counts >= min_count).astype(np.int32)
    if len(articles) < 2:  # there is no context to learn from
        return build_vector_table("article", articles[:0], np.zeros((0, dimensions), np.float32))
    model = Word2Vec(
        vector_size=dimensions,
        window=window,
        min_count=min_count,
        sg=int(algorithm == "skipgram"),
        hs=int(hierarchical_softmax),
        negative=0 if hierarchical_softmax else negatives,
        sample=downsample,
        workers=workers or (1 if len(words) <= repeatable_up_to else job.threads),
        seed=seed,
    )
    model.build_vocab_from_freq({str(article): int(counts[article]) for article in articles})
    corpus = Sentences(job, get_codes(product2vec_sentences, "customer"), words, epochs)
    stop_callback = CallbackAny2Vec()
    stop_callback.on_epoch_end = lambda model: job.report(job.done)  # raises on the thread that started the training
    model.train(corpus, total_examples=len(corpus), epochs=epochs, callbacks=[stop_callback])
    return build_vector_table("article", articles, model.wv[[str(article) for article in articles]])


@step(directory="recipes/product2vec")
def product2vec_neighbours(
    product2vec_profiles: pa.Table,
    product2vec_vectors: pa.Table,
    searched_articles: pa.Table,
    excluded_pairs: pa.Table,
    list_pools: pa.Table | None = None,
    article_classes: pa.Table | None = None,
    customer_classes: pa.Table | None = None,
    allowed_classes: pa.Table | None = None,
    excluded_groups: pa.Table | None = None,
    *,
    job: Job,
    list_depth: int,
) -> pa.Table:
    """For each customer, the eligible articles nearest to the mean vector of their last purchases."""
    tables = product2vec_profiles, product2vec_vectors, searched_articles, excluded_pairs
    class_tables = article_classes, customer_classes, allowed_classes, excluded_groups
    return find_nearest(job, *tables, list_pools, class_tables, list_depth=list_depth, measure="cosine_of_sum")
