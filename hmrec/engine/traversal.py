"""The one graph traversal."""

from collections.abc import Callable, Hashable, Iterable


def traverse[Vertex: Hashable](
    roots: Iterable[Vertex], get_parents: Callable[[Vertex], Iterable[Vertex]]
) -> list[Vertex]:
    """Return `roots` and all that they reach, each once and after its parents. The graph must be acyclic."""
    visited: dict[Vertex, None] = {}

    def visit(vertex: Vertex) -> None:
        if vertex not in visited:
            for parent in get_parents(vertex):
                visit(parent)
            visited[vertex] = None

    for root in roots:
        visit(root)
    return list(visited)
