"""Measures a sent campaign against its control group."""

from datetime import timedelta
from typing import Any

from hmrec.errors import DataError, UsageError
from hmrec.pipeline.external_lists import read_external_lists
from hmrec.pipeline.run import Run


def measure_lift(run: Run, location: str, name: str) -> dict[str, Any]:
    """Return the period and the measures of the export at `location`, which errors call `name`."""
    cutoff, horizon = run.settings.cutoff, run.settings.horizon
    if cutoff is None:
        raise UsageError("Name the day on which the campaign was sent: --cutoff DATE.")
    if run.settings.sample < 1:
        raise UsageError("A lift is measured on the whole log. Leave out --sample.")
    external_lists = read_external_lists(run, location, needs_articles=False)
    first_day, last_day = run.read_log()
    if cutoff < first_day or (last_day - cutoff).days < horizon - 1:
        raise DataError(
            f"The log {f'begins on {first_day}' if cutoff < first_day else f'ends on {last_day}'}, so it lacks some of "
            f"the {horizon} days from {cutoff}. Add them, or check --cutoff and --horizon."
        )
    graph = run.graphs.create_graph(run.settings, cutoff)
    run.runner.supply(graph, external_lists)
    for row in run.runner.fetch_rows(graph, "lift_overlap", 1):
        raise DataError(
            f"{name} has the customer {row['customer_id']!r} both mailed and held out. "
            "Check that it and its .holdout file are from the same export."
        )
    measures = {row.pop("measure"): row for row in run.runner.fetch_rows(graph, "lift_measures")}
    if not measures:
        raise DataError(
            f"{name} has no control group to compare the mailed with: its column is_holdout must be true for some "
            "customers and false for others. Export a campaign with --holdout 10%, and keep NAME.holdout.EXT beside it."
        )
    run.workspace.prune_cache("lift")
    return {"cutoff": str(cutoff), "last_day": str(cutoff + timedelta(days=horizon - 1)), "measures": measures}
