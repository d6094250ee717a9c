"""The one planner. A shard, a compiled script, a published view or macro, and a replay each run a plan."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass

from hmrec import schema
from hmrec.engine.graph import Graph, Ref
from hmrec.engine.nodes import Node, create_view_node, select_table
from hmrec.engine.traversal import traverse


@dataclass(frozen=True)
class Plan:
    inputs: list[Ref]
    """The tables that must exist before it runs."""
    nodes: list[Node]
    """The nodes that it computes from them, parents first."""


def create_plan(graph: Graph, targets: Iterable[str], is_available: Callable[[Ref], bool], members: str = "") -> Plan:
    """Return the plan for `targets` at the graph's cut-off. With `members`, that whole set stands for a shard."""
    shard = Ref(schema.SHARD)

    def is_input(ref: Ref) -> bool:
        return is_available(ref) or ref.over not in (None, members) or (ref == shard and not members)

    def get_parents(ref: Ref) -> tuple[Ref, ...]:
        if is_input(ref):
            return ()
        if ref.over or ref == shard:
            return (Ref(ref.name if ref.over else members),)
        return graph.render_model(ref.name).refs

    def get_node(ref: Ref) -> Node:
        if ref.over or ref == shard:
            return create_view_node(ref.alias, select_table(get_parents(ref)[0].name))
        return graph.render_model(ref.name).node

    refs = traverse(map(Ref, targets), get_parents)
    return Plan(list(filter(is_input, refs)), [get_node(ref) for ref in refs if not is_input(ref)])


def create_shard_plan(graph: Graph, targets: Iterable[str], cached_nodes: Collection[str] = ()) -> Plan:
    """Return the plan of one shard. Its inputs are the shard's members, shop-wide tables, and `cached_nodes`."""
    return create_plan(graph, targets, lambda ref: ref.name in cached_nodes or not graph.is_sharded(ref.name))
