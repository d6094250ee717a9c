"""Decides what a published database holds as tables, as views and as macros."""

from collections.abc import Collection, Iterable, Mapping
from functools import partial

from hmrec import schema
from hmrec.engine.graph import Graph, Period, Ref
from hmrec.engine.nodes import Node
from hmrec.engine.planner import Plan, create_plan, create_shard_plan
from hmrec.engine.quoting import Sql
from hmrec.engine.runner import Runner
from hmrec.engine.statements import render_statement
from hmrec.engine.traversal import traverse
from hmrec.pipeline.checks import list_user_models
from hmrec.pipeline.variables import create_related_variables
from hmrec.settings import Settings
from hmrec.store.database import Database

AS_OF = Period(Sql("as_of::date"), Sql("days::integer"))


def list_declared_models(graph: Graph, publish: str) -> list[str]:
    """Return the available models whose header has `-- publish:` with the value `publish`."""
    return [
        name for name, model in graph.registry.models.items() if model.publish == publish and graph.is_available(name)
    ]


def create_selection_database(runner: Runner, graph: Graph, names: Iterable[str]) -> Database:
    return Database(graph, runner.finish(graph, dict.fromkeys(names)))


def create_build_database(runner: Runner, graph: Graph, settings: Settings) -> Database:
    """Return the database of a build. It holds all that a shard reads, so that a list can be replayed."""
    macros = {
        name: graph.with_variables(related=create_related_variables(settings, "together"))
        if name == "together"
        else graph
        for name, model in graph.registry.models.items()
        if model.arguments and graph.is_available(name)
    }
    user_models = [
        name for name in list_user_models(graph) if name not in macros and graph.get_model(name).part != schema.AUDITS
    ]
    list_ancestors = graph.list_ancestors([schema.LISTS], training=False)
    tables = _list_required_tables(graph, user_models)
    targets = [*sorted(tables), *_list_queryable_models(graph, list_ancestors, user_models, macros)]
    is_table = partial(_is_table, graph, tables, set(list_ancestors))
    database_plan = create_plan(graph, filter(graph.is_available, targets), is_table, schema.EVERYBODY)
    stored = [ref.name for ref in database_plan.inputs if not ref.over]
    views = _select_views(graph, database_plan, stored)
    bodies = {name: _render_macro(macro_graph, name, {*stored, *views}) for name, macro_graph in macros.items()}
    return Database(graph, runner.finish(graph, stored), views, bodies)


def _list_required_tables(graph: Graph, user_models: list[str]) -> set[str]:
    """Return the models that are tables even where a view could stand for them."""
    list_ancestors = graph.list_ancestors([schema.LISTS])
    # A user's model that nothing reads is run all the same, so that its errors show at build time.
    standalone = [name for name in user_models if not graph.get_model(name).part and name not in list_ancestors]
    # A replay runs none of a user's Python.
    user_steps = [node.name for node in create_shard_plan(graph, schema.REPLAYED_MODELS).nodes if node.code]
    return {
        *list_declared_models(graph, "table"),
        *(name for name in standalone if graph.get_model(name).publish != "view"),
        *(
            name
            for name in graph.list_ancestors([schema.LISTS], training=False)
            if graph.get_model(name).publish == "if_used"
        ),
        *user_steps,
    }


def _list_queryable_models(
    graph: Graph, list_ancestors: list[str], user_models: list[str], macros: Mapping[str, Graph]
) -> list[str]:
    """Return the further models that the database exposes, in either form."""
    macro_ancestors = [
        name for macro, owner in macros.items() for name in owner.list_ancestors([macro], training=False)
    ]
    return [
        *(ref.name for ref in create_shard_plan(graph, schema.REPLAYED_MODELS).inputs),
        *(name for name in [*list_ancestors, *macro_ancestors] if not _is_large(graph, name)),
        *(parent for name in macros for parent in graph.list_parents(name)),
        *list_declared_models(graph, "view"),
        *graph.list_runnable(schema.EXPLORE),
        *graph.list_runnable(schema.EXPORTS),
        *(name for name in user_models if name in list_ancestors or not _needs_training(graph, name)),
    ]


def _is_table(graph: Graph, required_tables: Collection[str], list_ancestors: Collection[str], ref: Ref) -> bool:
    """Return True if the model is required as a table, is stored by the build anyway, or cannot be a view."""
    model = graph.get_model(ref.name)
    if ref.name in required_tables or graph.is_sharded(ref.name):
        return ref.name in required_tables
    is_stored = model.kind != "view" and (ref.name in list_ancestors or model.part == schema.STAGING)
    return is_stored or bool(model.step) or any(parent.over for parent in graph.render_model(ref.name).refs)


def _needs_training(graph: Graph, name: str) -> bool:
    return any(graph.get_model(ancestor).step for ancestor in graph.list_ancestors([name]))


def _is_large(graph: Graph, name: str) -> bool:
    """Return True for a staging model, and for one that gathers shards or periods, directly or through views."""

    def list_view_parents(child: str) -> list[str]:
        refs = graph.render_model(child).refs
        return [ref.name for ref in refs if not ref.over and graph.get_model(ref.name).kind == "view"]

    is_gathered = any(ref.over for view in traverse([name], list_view_parents) for ref in graph.render_model(view).refs)
    return is_gathered or graph.get_model(name).part == schema.STAGING


def _select_views(graph: Graph, database_plan: Plan, tables: Collection[str]) -> dict[str, Node]:
    """Return the plan's nodes that can be views: all but Python steps, macros, and their descendants."""
    views: dict[str, Node] = {}
    for node in database_plan.nodes:
        model = graph.registry.models.get(node.name)
        parents = [ref.alias for ref in graph.render_model(node.name).refs] if model else []
        is_macro = model is not None and model.arguments is not None
        if node.sql and not is_macro and all(parent in tables or parent in views for parent in parents):
            views[node.name] = node
    return views


def _render_macro(graph: Graph, name: str, published: set[str]) -> str:
    """Return the macro's arguments and body. Models that depend on the arguments, such as `as_of`, become CTEs."""
    arguments = graph.render_model(name).node.sql.partition("arguments:")[2].partition("\n")[0].strip()
    if "as_of" in arguments:
        graph = graph.for_period(AS_OF)
        published = {*published.intersection(graph.registry.list_names(schema.STAGING)), "catalogue"}
    *parents, last = create_plan(graph, [name], lambda ref: ref.name in published, schema.EVERYBODY).nodes

    def render_body(node: Node) -> str:
        # Tables are not read through CTEs: a stored macro would copy the log into one that it reads twice.
        model = graph.registry.models.get(node.name)
        return graph.render_qualified(node.name, "coded", published) if model and model.path else node.sql

    selects = {node.name: render_body(node) for node in parents}
    return render_statement(
        "database.table_macro_definition", arguments=arguments, parents=selects, rows=render_body(last)
    )
