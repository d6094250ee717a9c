"""Sharded nodes, run for one range of members at a time, here or on a worker."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from hmrec.engine.executor import Cost, create_temp_views, run_nodes
from hmrec.engine.nodes import Node
from hmrec.engine.session import Connection, Job, Limits
from hmrec.engine.statements import render_statement

BASE_WEIGHT = 40
"""A member's fixed cost, which is added to its weight."""
MIN_PARALLEL_WEIGHT = 250_000
"""The least weight for which a shard is split off to use another core."""


@dataclass(frozen=True)
class Shard:
    macros: Mapping[str, str]
    input_views: list[Node]
    """The shop-wide results that the nodes read."""
    cached_views: list[Node]
    """This shard's results from an earlier run."""
    nodes: list[Node]
    paths: Mapping[str, Path]
    """The cache file of each stored node."""
    shared: dict[str, Any]
    """The shop-wide inputs by name, each with its Arrow table once a step has asked for it."""

    def run(self, cursor: Connection, job: Job) -> Mapping[str, Cost]:
        """Run the nodes on a `cursor` on which `input_views` are readable."""
        create_temp_views(cursor, self.cached_views)
        return run_nodes(cursor, self.nodes, replace(job, threads=1), self.paths, self.shared)

    def run_remotely(self, limits: Limits) -> Mapping[str, Cost]:
        with limits.connect(self.macros) as connection:
            create_temp_views(connection, self.input_views)
            return self.run(connection, Job())


def split_members(
    cursor: Connection, members: str, count: int | None, capacity: int, slot_count: int
) -> list[tuple[int, int]]:
    """Return at least one range of the codes in the table `members`, all of about equal weight."""
    statement = render_statement(
        "nodes.shard_ranges",
        members=members,
        count=count,
        capacity=capacity,
        slot_count=slot_count,
        base_weight=BASE_WEIGHT,
        min_parallel_weight=MIN_PARALLEL_WEIGHT,
    )
    return cursor.execute(statement).fetchall() or [(0, 0)]
