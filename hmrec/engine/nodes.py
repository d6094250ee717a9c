"""A model that is ready to run, and a result that is ready to be read."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from hmrec.engine.quoting import quote_identifier
from hmrec.engine.statements import render_statement


@dataclass(frozen=True)
class Node:
    """It holds only text and numbers, so it can be stored or sent to a worker."""

    name: str
    origin: str
    """Its name in error messages: its file, if it has one."""
    sql: str = ""
    kind: str = "table"
    step: str = ""
    """The name of its Python function, which is in `module` if it is hmrec's and in `code` if a user's."""
    module: str = ""
    code: str = ""
    inputs: Mapping[str, str] = field(default_factory=dict)
    """The table for each of the step's parameters."""
    streamed: str = ""
    """The parameter whose table is given batch by batch."""
    options: Mapping[str, Any] = field(default_factory=dict)
    is_user_defined: bool = False
    unique: tuple[str, ...] = ()
    required: tuple[str, ...] = ()
    reserved: tuple[str, ...] = ()
    codes: tuple[str, ...] = ()
    """The columns other than `customer` and `article` that hold codes, as declared here or by an ancestor."""

    @property
    def select(self) -> str:
        return render_statement("nodes.numbered", rows=self.sql) if self.kind == "numbered" else self.sql

    def format_statement(self, modifier: str = "") -> str:
        """Return the statement that creates the node from its parents. `modifier` may be `temp`."""
        object_type = " ".join(filter(None, [modifier, "view" if self.kind == "view" else "table"]))
        return render_statement(
            "nodes.create", object_type=object_type, table=quote_identifier(self.name), rows=self.select
        )


def select_table(name: str) -> str:
    return render_statement("nodes.table", name=name)


def create_view_node(name: str, sql: str) -> Node:
    return Node(name, name, sql, "view")


@dataclass(frozen=True)
class NodeResult:
    """A view that reads a node's result, and the results that this view needs."""

    view: Node
    fingerprint: str
    parents: tuple[NodeResult, ...] = ()

    def with_name(self, name: str) -> NodeResult:
        return replace(self, view=replace(self.view, name=name))


def union_results(name: str, parts: list[tuple[Mapping[str, object], NodeResult]]) -> NodeResult:
    """Return the union of stored results, each with its labels as extra columns."""
    sql = render_statement("nodes.labelled_union", parts=[(labels, part.view.sql) for labels, part in parts])
    fingerprint = ", ".join(f"{labels}: {part.fingerprint}" for labels, part in parts)
    return NodeResult(create_view_node(name, sql), fingerprint)


def collect_views(results: Iterable[NodeResult]) -> list[Node]:
    """Return the views that make `results` readable by name, parents first."""
    nodes_by_name = {node.name: node for result in results for node in (*collect_views(result.parents), result.view)}
    return list(nodes_by_name.values())
