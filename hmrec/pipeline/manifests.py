"""Creates the contents of run.json and plan.json."""

from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import Any

from msgspec import structs

from hmrec import schema
from hmrec.config import get_list_settings
from hmrec.engine.cache import compute_digest
from hmrec.engine.fingerprint import compute_fingerprint, find_dependencies
from hmrec.engine.graph import Graph
from hmrec.engine.planner import Plan, create_plan, create_shard_plan
from hmrec.pipeline.checks import list_user_models
from hmrec.pipeline.listing import describe_node
from hmrec.pipeline.run import Run
from hmrec.pipeline.variables import create_related_variables
from hmrec.settings import Settings
from hmrec.store.comments import collect_column_comments
from hmrec.store.layout import FORMAT
from hmrec.store.manifest import LogTotals, RunManifest, digest_file_states

MAX_SQL_LENGTH = 20_000
"""The characters of a node's SQL that run.json keeps: it may list thousands of files or ids."""


def create_manifest(run: Run) -> RunManifest:
    """Return a manifest with the fields that every kind of run has: its settings and its inputs."""
    graph = run.graphs.create_graph(run.settings)
    model_inputs = [file for name in list_user_models(graph) for file in find_dependencies(graph, name).files]
    list_settings = [run.settings, *(get_list_settings(run.settings, name) for name in run.settings.lists)]
    rule_files = [path for settings in list_settings for path in run.graphs.list_rule_files(settings)]
    paths = (*run.graphs.input_spec.files, *rule_files, *model_inputs)
    inputs = sorted({path.resolve() for path in paths})
    return RunManifest(
        settings=run.settings,
        working_directory=Path.cwd(),
        output_directory=run.workspace.out.resolve(),
        inputs=inputs,
        input_states=digest_file_states(inputs),
        notices=run.notices,
    )


def compute_lists_identity(graph: Graph) -> str:
    """Return a digest that a build and a backtest share if their log, settings and models are equal."""
    names = graph.list_ancestors([schema.LISTS])
    return compute_digest(
        [compute_fingerprint(graph, name, ()) or vars(graph.render_model(name).node) for name in names]
    )


def create_selection_manifest(run: Run, graph: Graph) -> RunManifest:
    """Return a manifest with the input's row counts and the log of the nodes that have run."""
    row_counts = {row["reason"]: row["lines"] for row in run.runner.fetch_rows(graph, "ledger")}
    input_spec = run.graphs.input_spec
    return structs.replace(
        create_manifest(run),
        recipe=run.settings.recipe,
        cutoff=graph.period.cutoff,
        ledger={"read": sum(row_counts.values()), **row_counts},
        columns=input_spec.columns,
        reading=input_spec.reading,
        images=input_spec.images and input_spec.images.absolute(),
        nodes=[
            node | {"cutoff": None} if graph.get_model(node["name"]).part == schema.STAGING else node
            for node in run.runner.log
        ],
    )


def create_build_manifest(
    run: Run, graph: Graph, settings: Settings, previous: RunManifest | None, *, unchanged: bool
) -> RunManifest:
    """Return a manifest with the summary of the lists and their changes since the build `previous`."""
    (span,) = run.runner.fetch_rows(graph, "log_span")
    (summary,) = run.runner.fetch_rows(graph, "list_summary")
    changes = None if unchanged else next(iter(run.runner.fetch_rows(graph, "list_changes")), None)
    manifest = create_selection_manifest(run, graph)
    is_sample = run.settings.sample < 1
    is_trial = is_sample or (run.settings.cutoff or date.max) <= span["last_day"]
    if is_sample:
        log_totals = previous.log_totals if previous else LogTotals()
    else:
        kept_count, guest_count = manifest.ledger.get("kept", 0), manifest.ledger.get("guests", 0)
        log_totals = LogTotals(kept_count + guest_count, kept_count, span["last_day"], list(run.settings.source))
    return structs.replace(
        manifest,
        settings=settings,
        recipe=settings.recipe,
        lists=summary,
        checksum=run.runner.fetch_rows(graph, "list_checksum")[0]["checksum"],
        lists_identity=compute_lists_identity(run.graphs.create_graph(settings)),
        unchanged=unchanged,
        changes=changes,
        is_trial=is_trial,
        replaced_full_build=is_trial and previous is not None and not previous.is_trial,
        log_totals=log_totals,
        graph=[
            describe_node(graph, name) | {"sql": graph.render_model(name).node.sql[:MAX_SQL_LENGTH]}
            for name in graph.list_ancestors([schema.LISTS])
        ],
    )


def create_replay_plan(graph: Graph, settings: Settings) -> dict[str, Any]:
    """Return the plan that recomputes one customer's list. A step is stored by name, and a user's with a digest."""
    models = [graph.get_model(name) for name in graph.list_ancestors([schema.SHARD_LISTS], training=False)]
    return {
        "format": FORMAT,
        "nodes": _serialize_plan(create_shard_plan(graph, schema.REPLAYED_MODELS)),
        "related": {lists: _serialize_plan(_plan_related_export(graph, settings, lists)) for lists in schema.RELATED},
        "sources": {model.name: model.description for model in models if model.part == schema.CANDIDATES},
        "meanings": collect_column_comments(models),
    }


def _plan_related_export(graph: Graph, settings: Settings, lists: str) -> Plan:
    """Return the plan of an export of `similar` or `together`: the nodes that depend on the query articles."""
    graph = graph.with_variables(related=create_related_variables(settings, lists, "every_article"))
    return create_plan(graph, ["related_export"], lambda ref: "every_article" not in graph.list_ancestors([ref.name]))


def _serialize_plan(steps: Plan) -> list[dict[str, Any]]:
    return [vars(replace(node, module="", code=node.code and compute_digest(node.code))) for node in steps.nodes]
