"""Models that run once for each partition of the input files, so that a new file leaves the others cached."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path

from hmrec.engine.graph import Graph
from hmrec.engine.session import Connection
from hmrec.engine.statements import render_statement

PARTITIONED_KINDS = ("numbered", "partitioned")


@dataclass(frozen=True)
class Partition:
    """Consecutive input files. A graph lists its partitions in the template variable `partitions`."""

    first_file: int
    """The index of its first file in the whole input."""
    variables: Mapping[str, object]
    """The template variables that restrict the models to its files, numbered from 0."""


def get_partitions(graph: Graph, name: str) -> Sequence[Partition]:
    """Return the partitions over which the model `name` runs, or none if it runs once over the whole input.

    A user's model may compare or add rows across files, so neither it nor its descendants are partitioned.
    """
    partitions: Sequence[Partition] = graph.scope.variables.get("partitions", ())
    if graph.get_model(name).kind not in PARTITIONED_KINDS or len(partitions) < 2:
        return ()
    has_user_model = any(graph.get_model(ancestor).is_user_defined for ancestor in graph.list_ancestors([name]))
    return () if has_user_model else partitions


def select_partitions(connection: Connection, kind: str, partitions: Sequence[Partition], paths: list[Path]) -> str:
    """Return a select of the partitions' results. `file` and `line` of a numbered model count through all of them."""
    if kind != "numbered":
        return render_statement("cache.read", paths=paths)
    with connection.cursor() as cursor:
        row_counts = dict(cursor.execute(render_statement("cache.row_counts", paths=paths)).fetchall())
    return render_statement(
        "cache.read_numbered_partitions",
        paths=paths,
        first_files=[partition.first_file for partition in partitions],
        first_lines=list(accumulate((row_counts[str(path)] for path in paths[:-1]), initial=1)),
    )
