"""Checks of the graph: cycles, unknown refs, and reads past the cut-off."""

import re

from hmrec import schema
from hmrec.engine.external_dependencies import analyze_sql
from hmrec.engine.graph import Graph
from hmrec.engine.models import Model
from hmrec.engine.runner import Runner
from hmrec.errors import ModelError

ROWS_PAST_CUTOFF = "rows_past_cutoff"


def list_user_models(graph: Graph) -> list[str]:
    """Return the names of the user's models that have a `ref()`. Any other SQL file runs only if a model reads it."""
    user_models = [name for name, model in graph.registry.models.items() if model.is_user_defined]
    return [name for name in user_models if graph.is_available(name) and graph.render_model(name).refs]


def check_graph(graph: Graph) -> None:
    _check_cutoff(graph, schema.LISTS, may_see_future=False)
    for name in list_user_models(graph):
        if graph.get_model(name).group not in schema.DOWNSTREAM_GROUPS:
            _check_cutoff(graph, name, may_see_future=True)
    for name in graph.list_ancestors([schema.LISTS, *list_user_models(graph), *graph.list_runnable(schema.AUDITS)]):
        if graph.get_model(name).is_user_defined and not graph.get_model(name).step:
            _check_refs(graph, name)


def _check_cutoff(graph: Graph, name: str, *, may_see_future: bool) -> None:
    """Raise ModelError if a path from the model `name` reaches rows on or after the cut-off.

    Only a built-in model's `-- reads:` header counts, and it covers only the references that built-in files make.
    A reference that a user's file adds is checked wherever it is.
    """
    visited: set[tuple[Graph, str, bool, bool]] = set()

    def visit(graph: Graph, name: str, reader: str, may_see_future: bool, is_filtered: bool) -> None:
        """`is_filtered` is True where only built-in references lead here from a model that applies the cut-off."""
        model, built_in = graph.get_model(name), graph.registry.built_in.get(name)
        reads = built_in.reads if built_in else None
        is_whole_log = model.part == schema.STAGING and name not in schema.STATIC_MODELS
        if is_whole_log or reads == "future":
            if is_filtered or (may_see_future and not is_whole_log):
                return
            raise ModelError(
                f"{reader} reads past the cut-off through ref('{name}'). "
                "Read 'sales' or 'history' instead, which hold only what came before it, "
                "and 'article_rules' for the articles' ids."
            )
        if (graph, name, may_see_future, is_filtered) in visited:
            return
        visited.add((graph, name, may_see_future, is_filtered))
        is_filtered |= reads == "past" or name in schema.STATIC_MODELS
        # A training period's purchases are labels. They must not shape its candidates or features.
        may_see_future &= model.group not in (schema.CANDIDATES, schema.FEATURES, schema.RECIPES) and reads != "past"
        for ref in graph.render_model(name).refs:
            is_built_in_ref = not model.is_user_defined or (
                built_in is not None and _has_reference(built_in, model, ref.name)
            )
            may_see_labels = may_see_future or (is_built_in_ref and reads == "labels" and graph.period.training)
            if ref.over:
                visit(graph, ref.over, model.origin, may_see_labels, False)
            may_see_labels |= ref.over == schema.PERIODS
            visit(graph.get_source_graph(ref), ref.name, model.origin, may_see_labels, is_filtered and is_built_in_ref)

    # A copy of a built-in model answers only for the references that it adds; the check of the lists covers the rest.
    if graph.get_model(name).part != schema.STAGING:
        visit(graph, name, name, may_see_future, name != schema.LISTS and name in graph.registry.built_in)


def _has_reference(built_in: Model, override: Model, name: str) -> bool:
    """Return True if the reference of `override` to the model `name` is one that `built_in` can make too."""
    if built_in.step:
        return name in built_in.step.inputs
    built_in_text, override_text = (
        model.path.read_text("utf-8") if model.path else "" for model in (built_in, override)
    )
    has_computed_reference = re.search(r"\bref\([^']", built_in_text) is not None
    return f"'{name}'" in built_in_text or (has_computed_reference and name not in override_text)


def _check_refs(graph: Graph, name: str) -> None:
    """Raise ModelError if `name` reads a model without `ref()`, which hides it from the leak check and the cache."""
    rendered = graph.render_model(name)
    bare_names = analyze_sql(rendered.node.sql).tables & set(graph.registry.models)
    for table in sorted(bare_names - {ref.alias for ref in rendered.refs}):
        raise ModelError(f"{rendered.node.origin} reads {table} by name. Write {{{{ ref('{table}') }}}}.")


def check_cutoff_filters(runner: Runner, graph: Graph) -> None:
    """Raise ModelError if a user's copy of a model that filters the log returns rows from the cut-off of `graph` on."""
    if any(graph.get_model(name).is_user_defined for name in graph.list_parents(ROWS_PAST_CUTOFF)):
        for row in runner.fetch_rows(graph, ROWS_PAST_CUTOFF):
            origin = graph.get_model(row["model"]).origin
            raise ModelError(f"{origin} returns rows on or after the cut-off. Filter by day < {{{{ cutoff }}}}.")
