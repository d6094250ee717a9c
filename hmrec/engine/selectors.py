"""Resolves node selectors."""

from collections.abc import Iterable

from hmrec.engine.graph import Graph


def select_models(graph: Graph, selectors: Iterable[str], candidates: list[str]) -> list[str]:
    """Resolve `selectors` as dbt does: `+name` adds its ancestors, `name+` its descendants in `candidates`."""
    selected: list[str] = []
    for selector in (word for text in selectors for word in text.replace(",", " ").split()):
        name = graph.get_model(selector.strip("+")).name
        selected += graph.list_ancestors([name]) if selector.startswith("+") else [name]
        if selector.endswith("+"):
            selected += [other for other in candidates if name in graph.list_ancestors([other])]
    return list(dict.fromkeys(selected))
