"""Supplies the lists that `score` and `lift` are given, and checks them for leakage."""

from datetime import date

from hmrec.engine.cache import compute_digest
from hmrec.engine.error_translation import translate_errors
from hmrec.engine.executor import create_temp_views
from hmrec.engine.files import get_file_state
from hmrec.engine.graph import Graph
from hmrec.engine.nodes import NodeResult, create_view_node
from hmrec.errors import DataError
from hmrec.inputs.probes import run_probe
from hmrec.inputs.readers.sent_exports import select_export
from hmrec.pipeline.run import Run
from hmrec.store.layout import LISTS, get_file_name
from hmrec.store.manifest import read_manifest


def read_external_lists(run: Run, location: str, *, needs_articles: bool = True) -> NodeResult:
    """Return the table `external_lists`, with the rows of the export at `location`."""
    query = select_export(location, run.graphs.reader, needs_articles=needs_articles)
    return NodeResult(
        create_view_node("external_lists", query.text), compute_digest(query.text, [*map(get_file_state, query.files)])
    )


def check_leakage(run: Run, graph: Graph, external_lists: NodeResult, name: str) -> None:
    """Raise DataError if `external_lists` were made from the period that they are to be scored on."""
    start, cutoffs = graph.period.cutoff, []
    assert isinstance(start, date)
    with run.runner.session.acquire_slot() as (cursor, _), translate_errors(name):
        create_temp_views(cursor, [external_lists.view])
        for directory in run.workspace.list_builds():
            manifest = read_manifest(directory)
            paths = [directory / get_file_name(LISTS, list_name) for list_name in (None, *manifest.named_lists)]
            if any(run_probe(cursor, "same_lists", name, value=path)[0][0] for path in paths):
                cutoffs.append(manifest.cutoff or start)
    if cutoffs and min(cutoffs) > start:
        raise DataError(
            f"{name} holds the lists of the build with the cut-off {min(cutoffs)}, which learned from the period from "
            f"{start} that they would be scored on. Score them with --cutoff {min(cutoffs)} once the log has that "
            "period, or backtest the recipe with `hmrec evaluate`."
        )
    if cutoffs or run.settings.cutoff:
        return
    if count := run.runner.fetch_rows(graph, "leakage_check")[0]["foreseen_customers"]:
        raise DataError(
            f"{name} has lists for {count:,} customers who were unknown before {start}, so it was made from the "
            "period that it would be scored on. Name the first day that its maker did not see with --cutoff."
        )
