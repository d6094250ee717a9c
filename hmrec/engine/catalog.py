"""The views through which nodes read their parents' results."""

import threading
from collections.abc import Hashable, Iterable

from hmrec.engine.error_translation import translate_errors
from hmrec.engine.nodes import Node, NodeResult, collect_views
from hmrec.engine.session import Connection
from hmrec.engine.statements import render_statement


class Catalog:
    """One schema for each graph, shared by all cursors, so that a result's view is created once."""

    def __init__(self) -> None:
        self._schemas: dict[Hashable, str] = {}
        self._views: dict[tuple[str, str], Node] = {}
        self._lock = threading.Lock()

    def expose_results(self, cursor: Connection, graph: Hashable, results: Iterable[NodeResult]) -> None:
        """Make `results`, which belong to `graph`, readable by name on `cursor`."""
        with self._lock:
            if graph not in self._schemas:
                schema = f"graph_{len(self._schemas)}"
                cursor.execute(render_statement("nodes.create_schema", name=schema))
                self._schemas[graph] = schema
            schema = self._schemas[graph]
            cursor.execute(f"set search_path = 'memory.{schema},memory.main'")
            for node in collect_views(results):
                if self._views.get((schema, node.name)) != node:
                    with translate_errors(node.origin, node.sql):
                        cursor.execute(node.format_statement())
                    self._views[schema, node.name] = node
