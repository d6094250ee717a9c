"""The customers likeliest to buy some articles."""

from collections.abc import Iterable

from hmrec.engine.error_translation import translate_errors
from hmrec.errors import UsageError
from hmrec.store.build_reader import BuildReader, Relation
from hmrec.store.export_models import ExportModels
from hmrec.store.export_options import ExportOptions
from hmrec.store.ids import Id, find_articles

MAX_AUDIENCE = 10**9


def select_audience(build: BuildReader, articles: Id | Iterable[Id], n: int, options: ExportOptions) -> Relation:
    """Return rank, customer_id, score and is_holdout of the best `n` customers whom `options.where` selects."""
    if not 1 <= n <= MAX_AUDIENCE:
        raise UsageError(f"n must be from 1 to {MAX_AUDIENCE:,}, not {n}.")
    if not (article_ids := [article_id for _, article_id in find_articles(build, articles)]):
        raise UsageError("Name at least one article.")
    models = ExportModels(build, build.connection)
    with translate_errors("the audience"):
        models.require_holdout_macro()
        return models.query(
            "customers.audience",
            article_ids=article_ids,
            selected=models.select_customers(options.where),
            customer_count=int(n),
            holdout=float(options.holdout),
            holdout_seed=int(options.holdout_seed),
        )
