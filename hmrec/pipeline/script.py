"""One plain SQL script that makes a node from the raw files, for a DuckDB shell with no Python."""

from collections.abc import Sequence
from dataclasses import replace

from hmrec import schema
from hmrec.engine.error_translation import translate_errors
from hmrec.engine.graph import Graph
from hmrec.engine.nodes import create_view_node
from hmrec.engine.planner import Plan, create_plan
from hmrec.engine.quoting import quote_identifier
from hmrec.engine.selectors import select_models
from hmrec.engine.statements import render_statement
from hmrec.errors import UsageError
from hmrec.pipeline.run import Run
from hmrec.store.code_columns import select_decoded


def compile_script(run: Run, selectors: Sequence[str]) -> str:
    """Return a SQL script that creates the models `selectors`, by default the lists, with real ids."""
    shape = run.graphs.create_graph(run.settings)
    target_selectors = [selector.lstrip("+") for selector in selectors or [schema.LISTS]]
    targets = select_models(shape, target_selectors, shape.list_ancestors([schema.LISTS]))
    _plan_script(shape, targets)  # fails before the log is read
    graph = run.graphs.create_graph(run.settings, run.resolve_cutoff())
    nodes = _plan_script(graph, targets).nodes
    macros = [macro.replace("create macro", "create or replace macro", 1) for macro in graph.registry.macros.values()]
    statements = [*macros, render_statement("nodes.create_schema", name="coded"), "set schema = 'coded'"]
    statements += [*(node.format_statement() for node in nodes), "set schema = 'main'"]

    # Creating the models with no rows gives their columns, and checks that the script's SQL binds.
    with run.runner.session.acquire_slot() as (cursor, _):
        for node in nodes:
            with translate_errors(node.origin, node.sql):
                no_rows = render_statement("nodes.no_rows", rows=node.select)
                cursor.execute(replace(node, kind="table", sql=no_rows).format_statement("temp"))
        for name in targets:
            table = quote_identifier(name)
            decoded = select_decoded(f"coded.{table}", cursor.table(table), graph.render_model(name).node.codes)
            statements.append(create_view_node(name, decoded).format_statement())
    run.workspace.prune_cache("compile")
    return "".join(f"{statement}\n;\n\n" if "\n" in statement else f"{statement};\n\n" for statement in statements)


def _plan_script(graph: Graph, targets: list[str]) -> Plan:
    refs = [ref for name in graph.list_ancestors(targets) for ref in graph.render_model(name).refs]
    members = schema.BUYERS if any(ref.over == schema.BUYERS for ref in refs) else schema.EVERYBODY
    script_plan = create_plan(graph, [*schema.CODES, *targets], lambda ref: False, members)
    error_prefix = f"{', '.join(targets)} cannot be made by one SQL script"
    for name in graph.list_ancestors(targets):
        if graph.get_model(name).step:
            raise UsageError(
                f"{error_prefix}: it needs {name}, which Python makes. "
                "Choose another --select, or a --recipe with no training, such as repurchase."
            )
    for name in (node.name for node in script_plan.nodes if not node.sql):
        raise UsageError(f"{error_prefix}: it needs {name}, which exists only during a run. Choose another --select.")
    for name in (name for name in targets if graph.get_model(name).arguments):
        raise UsageError(f"{error_prefix}: {name} is a macro of the published database. Choose another --select.")
    for ref in script_plan.inputs:
        raise UsageError(
            f"{error_prefix}, which has one cut-off and one set of customers: "
            f"it would need {members} and {ref.over}. Choose another --select."
        )
    return script_plan
