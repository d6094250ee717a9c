"""Prepares an ad hoc query: on the last build where that has all that the query reads, otherwise on the source."""

import os
from collections.abc import Callable, Collection, Iterable
from datetime import date
from pathlib import Path

from msgspec.structs import replace

from hmrec import schema
from hmrec.config import convert_to_dict, remove_settings_secrets
from hmrec.engine.external_dependencies import analyze_sql
from hmrec.engine.graph import Graph, Ref
from hmrec.engine.templates import create_environment
from hmrec.errors import ModelError, UsageError, suggest_match
from hmrec.pipeline.manifests import create_selection_manifest
from hmrec.pipeline.overrides import describe_retired_model
from hmrec.pipeline.run import Run
from hmrec.pipeline.variables import load_registry
from hmrec.settings import Settings
from hmrec.store.build_reader import BuildReader
from hmrec.store.database import Database
from hmrec.store.layout import BUILD, DATABASES, SELECTION, get_published
from hmrec.store.manifest import write_manifest
from hmrec.store.model_query import QueryText, RenderedQuery, UndefinedVariableError, find_missing_refs, render_query


def read_query(text: str | os.PathLike[str] | None, file: str | os.PathLike[str] | None) -> QueryText:
    """Return the query given as `text` or in `file`. A `text` that is a path or a .sql file's name is read too."""
    if (text is None) == (file is None):
        raise UsageError("Give either the text of a query or a file.")
    if isinstance(text, str) and not (text.endswith(".sql") and os.path.isfile(text)):  # noqa: PTH113 (never raises)
        return QueryText(text, "the query")
    path = Path(file or text or "").expanduser()
    try:
        return QueryText(path.read_text("utf-8-sig"), str(path))
    except (OSError, UnicodeDecodeError) as error:
        raise UsageError(f"{path} cannot be read as a UTF-8 text file: {error}") from None


def has_published_database(settings: Settings) -> bool:
    return any(get_published(Path(settings.out), target) for target in DATABASES)


def get_build_settings(build: BuildReader, project_settings: Settings) -> Settings:
    """Return the settings of `build`, with the project's directories and `vars`."""
    settings = build.manifest.resolve_settings()
    if remove_settings_secrets(project_settings).source == settings.source:  # a stored URL has no password
        settings = replace(settings, source=project_settings.source)
    merged_vars = settings.vars | project_settings.vars
    return replace(settings, out=project_settings.out, cutoff=build.manifest.cutoff, vars=merged_vars, scheduler=None)


def render_on_build(
    build: BuildReader, query: QueryText, settings: Settings, notify: Callable[[str], None]
) -> RenderedQuery | None:
    """Render `query` for `build`, or return None if the query needs a model or a variable that the build lacks."""
    if not query.is_template:
        return RenderedQuery(query.text, query.origin, ())
    if build.target != BUILD:
        return None
    registry = load_registry(settings)
    variables = convert_to_dict(settings) | {
        "roles": list(build.manifest.columns),
        "today": date.today(),
        "training": False,
    }
    del variables["rules"]  # a template's `rules` has values that come from the rule files and the catalogue
    try:
        rendered = render_query(query, create_environment(registry.roots), variables)
    except UndefinedVariableError:
        missing = "all variables of the query"
    else:
        if not (missing_refs := find_missing_refs(build, rendered)):
            return rendered
        _check_refs(query, missing_refs, registry.models)
        missing = ", ".join(ref.alias for ref in missing_refs)
    if build.manifest.inputs_changed():
        notify(f"The last build does not store {missing}, so the query runs on the source, which has changed since.")
    return None


def render_on_source(run: Run, query: QueryText, directory: Path) -> RenderedQuery:
    """Render `query`, and write the models that it reads to `directory` as an unpublished selection."""
    _render_in_graph(run.create_checked_graph(run.settings), query)  # fails before the log is read
    graph = run.graphs.create_graph(run.settings, run.resolve_cutoff())
    rendered = _render_in_graph(graph, query)
    table_names = sorted(analyze_sql(rendered.sql).tables)
    bare_names = [name for name in table_names if name in graph.registry.models and graph.is_available(name)]
    refs = dict.fromkeys([*map(Ref, (*schema.CODES, *bare_names)), *rendered.refs])
    Database(graph, run.runner.finish(graph, refs)).write(run.runner.session, directory / DATABASES[SELECTION])
    write_manifest(create_selection_manifest(run, graph), directory)
    run.workspace.prune_cache("query")
    return rendered


def _render_in_graph(graph: Graph, query: QueryText) -> RenderedQuery:
    functions = {"models": graph.describe_models, "places": lambda name: graph.get_model(name).places}
    rendered = render_query(query, graph.jinja, {**graph.scope.variables, **functions})
    _check_refs(query, rendered.refs, graph.registry.models)
    return rendered


def _check_refs(query: QueryText, refs: Iterable[Ref], model_names: Collection[str]) -> None:
    for name in (name for ref in refs for name in (ref.name, ref.over) if name and name not in model_names):
        hint = describe_retired_model(name) or suggest_match(name, model_names).strip()
        raise ModelError(f"{query.origin} refers to {name!r}, which is not a model. {hint}".strip())
