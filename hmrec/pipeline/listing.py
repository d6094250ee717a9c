"""The graph as `hmrec ls` shows it."""

from collections.abc import Sequence
from typing import Any

from hmrec.engine.graph import Graph
from hmrec.engine.selectors import select_models
from hmrec.pipeline.checks import check_graph
from hmrec.pipeline.run import Run


def list_nodes(run: Run, selectors: Sequence[str]) -> list[dict[str, Any]]:
    graph = run.graphs.create_graph(run.settings)
    check_graph(graph)
    names = sorted(
        filter(graph.is_available, graph.registry.models), key=lambda name: (graph.get_model(name).group, name)
    )
    return [describe_node(graph, name) for name in select_models(graph, selectors, names) or names]


def describe_node(graph: Graph, name: str) -> dict[str, Any]:
    model = graph.get_model(name)
    return {
        "name": name,
        "group": model.group,
        "language": "python" if model.step else "sql" if model.path else "supplied",
        "scope": "customer" if graph.is_sharded(name) else "shop",
        "own": model.is_user_defined,
        "file": f"{model.module.replace('.', '/')}.py" if model.module else model.path and model.origin,
        "description": model.description,
        "parents": graph.list_parents(name),
    }


def format_mermaid(nodes: list[dict[str, Any]]) -> str:
    """Return a Mermaid flowchart of `nodes`, with the Python steps as hexagons."""
    names = {node["name"] for node in nodes}
    lines = ["flowchart LR"]
    for node in nodes:
        name = node["name"]
        lines.append(f"    {name}{{{{{name}}}}}" if node["language"] == "python" else f"    {name}[{name}]")
        lines += [f"    {parent} --> {name}" for parent in node["parents"] if parent in names]
    return "\n".join(lines)
