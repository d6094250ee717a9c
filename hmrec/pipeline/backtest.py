"""Backtests: the same models at earlier cut-offs, scored against what was then bought."""

import itertools
from collections.abc import Mapping, Sequence
from datetime import date, timedelta

from msgspec.structs import replace

from hmrec import schema
from hmrec.config import update_settings
from hmrec.engine.cache import compute_digest
from hmrec.engine.graph import Graph
from hmrec.engine.nodes import union_results
from hmrec.engine.session import gather_results
from hmrec.errors import DataError, UsageError
from hmrec.pipeline.comparisons import WITHOUT_RULES_SUFFIX, summarize_recipe
from hmrec.pipeline.external_lists import check_leakage, read_external_lists
from hmrec.pipeline.manifests import compute_lists_identity, create_manifest
from hmrec.pipeline.publication import create_selection_database
from hmrec.pipeline.run import Run
from hmrec.pipeline.variables import create_related_variables
from hmrec.settings import Input, Rules, Settings
from hmrec.store.database import Database
from hmrec.store.layout import DATABASES, EVALUATION
from hmrec.store.manifest import RunManifest, write_manifest

SHARED_SETTINGS = {
    *Input.__struct_fields__,
    *("cutoff", "horizon", "k", "out", "models", "threads", "memory_limit", "shards", "scheduler"),
}
"""Settings that the variants of one backtest must share."""
DATABASE_FILE = DATABASES[EVALUATION]

BacktestOutput = tuple[Database, RunManifest]


def evaluate(run: Run, recipes: Sequence[str], weeks: int, vary: Mapping[str, Sequence[object]], lists: str) -> None:
    if lists not in ("customers", "together"):
        raise UsageError(f"A backtest is of the lists of customers or of together, not of {lists!r}.")
    for key, values in vary.items():
        if key == "recipe":
            raise UsageError("To compare recipes, name several: --recipe A --recipe B.")
        if isinstance(values, str) or not values:
            raise UsageError(f"Give a list of values to try for {key}, not {values!r}.")
        if key.partition(".")[0] in SHARED_SETTINGS:
            raise UsageError(f"{key} cannot be varied within one backtest. Run one for each value.")
    variants: dict[str, Settings] = {}
    for recipe, combination in itertools.product(recipes, itertools.product(*vary.values())):
        changes = dict(zip(vary, combination, strict=True))
        label = " ".join([recipe, *(f"{key}={value}" for key, value in changes.items())])
        variants[label] = update_settings(run.settings, {"recipe": recipe, **changes})
    _publish(run, *_backtest_variants(run, variants, weeks, lists))


def run_unpublished_backtest(run: Run) -> RunManifest:
    """Backtest the run's own settings and return the manifest. The published backtest is not replaced."""
    _, manifest = _backtest_variants(run, {run.settings.recipe: run.settings}, 1, "customers")
    run.workspace.prune_cache(_get_cache_label(manifest))
    return manifest


def _backtest_variants(run: Run, variants: dict[str, Settings], weeks: int, lists: str) -> BacktestOutput:
    without_rules = {
        label + WITHOUT_RULES_SUFFIX: replace(settings, rules=Rules())
        for label, settings in variants.items()
        if settings.rules != Rules()
    }
    for settings in (without_rules | variants).values():
        run.create_checked_graph(settings)
    cutoffs = _compute_cutoffs(run, weeks)
    if lists == "together":
        return _backtest_together(run, variants, cutoffs)
    all_variants = _get_baseline_settings(run) | without_rules | variants
    graphs = {
        (label, day): run.graphs.create_graph(settings, day)
        for label, settings in all_variants.items()
        for day in cutoffs
    }
    identities = {
        label: compute_lists_identity(run.graphs.create_graph(settings)) for label, settings in variants.items()
    }
    return _run_backtest(run, graphs, list(variants), identities)


def _backtest_together(run: Run, variants: Mapping[str, Settings], cutoffs: list[date]) -> BacktestOutput:
    """Score the `together` list of one article of each basket against the rest of the basket."""
    graphs, requested = {}, {}
    for label, settings in variants.items():
        requested["together" if len(variants) == 1 else f"together by {label}"] = settings
    for day in cutoffs:
        for label in schema.BASKET_BASELINES:
            tested = schema.BASKET_BACKTEST_MODELS | {"lists": "counted_lists", "label": label}
            graphs[label, day] = run.graphs.create_graph(_get_baseline_settings(run)["popular"], day, tested=tested)
        for label, settings in requested.items():
            related = create_related_variables(settings, "together", "tested_carts")
            graphs[label, day] = run.graphs.create_graph(
                settings, day, tested=schema.BASKET_BACKTEST_MODELS, related=related
            )
    return _run_backtest(run, graphs, list(requested), {})


def score(run: Run, location: str, name: str) -> None:
    """Score the lists in the file at `location` beside the baselines, under the label `name`."""
    external_lists = read_external_lists(run, location)
    (cutoff,) = _compute_cutoffs(run, 1, needs_history=False)
    graph = run.graphs.create_graph(
        run.settings, cutoff, tested=schema.CUSTOMER_BACKTEST_MODELS | {"lists": "file_lists"}
    )
    run.runner.supply(graph, external_lists)
    check_leakage(run, graph, external_lists, name)
    graphs = {
        (label, cutoff): run.graphs.create_graph(settings, cutoff)
        for label, settings in _get_baseline_settings(run).items()
    }
    _publish(run, *_run_backtest(run, graphs | {(name, cutoff): graph}, [name], {}))


def _get_baseline_settings(run: Run) -> dict[str, Settings]:
    return {name: replace(run.settings, recipe=name) for name in schema.BASELINES}


def _compute_cutoffs(run: Run, weeks: int, *, needs_history: bool = True) -> list[date]:
    if not 1 <= weeks <= 520:
        raise UsageError(f"weeks must be from 1 to 520, not {weeks}.")
    run.workspace.check_file_names([DATABASE_FILE])
    first_day, last_day = run.read_log()
    horizon = run.settings.horizon
    last = run.settings.cutoff or last_day + timedelta(days=1 - horizon)
    count = min(weeks, -((first_day - last).days // horizon)) if needs_history else weeks
    if count < 1:
        raise DataError(
            f"There is no purchase before the cut-off {last}: the log runs from {first_day} to {last_day}. "
            "Choose a later --cutoff or a shorter --horizon."
        )
    if count < weeks:
        run.add_notice(f"Only {count} of the {weeks} periods have purchases before them; the others are left out.")
    if last <= last_day < last + timedelta(days=horizon - 1):
        run.add_notice(f"The log ends on {last_day}, before the end of the period from {last}.")
    return [last - timedelta(days=horizon * periods_ago) for periods_ago in reversed(range(count))]


def _run_backtest(
    run: Run, graphs: Mapping[tuple[str, date], Graph], requested: list[str], identities: Mapping[str, str]
) -> BacktestOutput:
    """Score each of `graphs`. `identities` has the labels in `requested` that are lists for customers."""
    runner, labels = run.runner, [{"recipe": label, "cutoff": cutoff} for label, cutoff in graphs]
    runner.session.begin_stage("backtesting")
    is_basket_test = (
        next(iter(graphs.values())).scope.variables["tested"]["truth"] == schema.BASKET_BACKTEST_MODELS["truth"]
    )
    stacks = {"backtest_customers": "customer_metrics", "backtest_coverage": "list_coverage"}
    started = {
        stacked: [runner.start(graph, [name])[0] for graph in graphs.values()] for stacked, name in stacks.items()
    }
    graph = run.graphs.create_graph(run.settings, max(cutoff for _, cutoff in graphs))
    for stacked, parts in started.items():
        runner.supply(graph, union_results(stacked, list(zip(labels, gather_results(parts), strict=True))))
    names = [
        name for name in graph.list_runnable(schema.EVALUATION) if "backtest_customers" in graph.list_ancestors([name])
    ]
    if is_basket_test:  # a basket has no id, and no kind
        names = [name for name in names if name not in ("backtest_customers", "backtest_splits")]
    database = create_selection_database(runner, graph, [*names, *schema.CODES])
    rows = {
        name: runner.fetch_rows(graph, f"backtest_{name}") for name in ("summary", "weeks", "splits", "comparisons")
    }
    empty_period_message = "No basket has two articles" if is_basket_test else "No customer buys"
    if not rows["summary"]:
        raise DataError(f"{empty_period_message} in the {run.settings.horizon} days from {graph.period.cutoff}.")
    for cutoff in sorted({cutoff for _, cutoff in graphs} - {row["cutoff"] for row in rows["weeks"]}):
        run.add_notice(f"{empty_period_message} in the period from {cutoff}, so it is left out.")
    metrics = {label: summarize_recipe(label, rows, requested, is_basket_test=is_basket_test) for label, _ in graphs}
    for (label, cutoff), tested in graphs.items():
        if label in identities:
            run.run_audits(tested, _find_notice_audits(tested))
            if cutoff == graph.period.cutoff:
                metrics[label] |= {
                    name: runner.fetch_rows(tested, name)
                    for name in filter(tested.is_available, schema.RANKER_DIAGNOSTICS)
                }
    for label in requested:
        if (missing := metrics[label]["buyers_without_list"]) and not is_basket_test:
            run.add_notice(f"{missing:,} buyers have no list in {label}; each of them scores 0.")
    manifest = replace(
        create_manifest(run),
        tested_lists="together" if is_basket_test else "customers",
        identities=dict(identities),
        k=run.settings.k,
        horizon=run.settings.horizon,
        recipes={label: metrics[label] for label in requested},
        baselines={label: values for label, values in metrics.items() if label not in requested},
    )
    return database, manifest


def _publish(run: Run, database: Database, manifest: RunManifest) -> None:
    directory = run.workspace.create_directory()
    database.write(run.runner.session, directory / DATABASE_FILE)
    write_manifest(replace(manifest, nodes=run.runner.log), directory)
    run.workspace.publish(EVALUATION, directory, [DATABASE_FILE])
    run.workspace.prune_cache(_get_cache_label(manifest))


def _get_cache_label(manifest: RunManifest) -> str:
    """Return the name under which the cache keeps what the backtest used."""
    return f"{EVALUATION}-{compute_digest(list(manifest.recipes))}"


def _find_notice_audits(graph: Graph) -> list[str]:
    """Return the audits of severity `notice` that do not need the lists of all customers."""
    return [
        name
        for name in graph.list_runnable(schema.AUDITS)
        if graph.get_model(name).severity == "notice"
        and {schema.LISTS, "previous_lists"}.isdisjoint(graph.list_ancestors([name]))
    ]
