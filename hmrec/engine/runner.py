"""Brings nodes up to date: each result is a file named by its fingerprint, made at most once."""

import threading
import uuid
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, replace
from datetime import date
from functools import lru_cache, partial
from itertools import pairwise
from pathlib import Path
from typing import Any

from hmrec import schema
from hmrec.engine.cache import Cache, compute_digest, is_complete_parquet
from hmrec.engine.catalog import Catalog
from hmrec.engine.cluster import Cluster
from hmrec.engine.error_translation import translate_errors
from hmrec.engine.executor import Cost, hash_rows, preload_step_modules, run_nodes, select_stored_result
from hmrec.engine.files import get_file_state
from hmrec.engine.fingerprint import compute_fingerprint
from hmrec.engine.graph import Graph, Period, Ref
from hmrec.engine.nodes import Node, NodeResult, collect_views, create_view_node, select_table, union_results
from hmrec.engine.partitions import Partition, get_partitions, select_partitions
from hmrec.engine.planner import create_shard_plan
from hmrec.engine.session import Session, gather_results, spawn_thread
from hmrec.engine.shards import Shard, split_members
from hmrec.engine.statements import render_statement
from hmrec.errors import ModelError


@dataclass(frozen=True)
class Sharding:
    count: int | None
    """The number of shards. By default it follows from `capacity`."""
    capacity: int
    cluster: Cluster | None = None


class Runner:
    def __init__(self, session: Session, cache: Cache, sharding: Sharding) -> None:
        self.session, self.cache, self._sharding = session, cache, sharding
        self.log: list[dict[str, Any]] = []
        self._futures: dict[Hashable, Future[Any]] = {}
        self._catalog = Catalog()
        self._preloaded_graphs: set[Graph] = set()
        self._get_file_state = lru_cache(None)(
            get_file_state
        )  # a file that is replaced during the run is not read again
        self._lock, self._nonce = threading.Lock(), uuid.uuid4().hex

    def start(self, graph: Graph, refs: Iterable[Ref | str]) -> list[Future[NodeResult]]:
        """Start `refs` without waiting for them. They run concurrently, up to the slot count."""
        edges = [Ref(ref) if isinstance(ref, str) else ref for ref in refs]
        futures = [self._submit_once((graph, edge), partial(self._resolve, graph, edge)) for edge in edges]
        for edge, future in zip(edges, futures, strict=True):
            if (edge.over or graph.get_model(edge.name).kind != "view") and not future.done():
                self.session.stage.steps.add(future)
        return futures

    def finish(self, graph: Graph, refs: Iterable[Ref | str]) -> list[NodeResult]:
        return gather_results(self.start(graph, refs))

    def fetch_rows(self, graph: Graph, name: str, limit: int | None = None) -> list[dict[str, Any]]:
        result = self.finish(graph, [name])
        with self.session.acquire_slot() as (cursor, _), translate_errors(graph.get_model(name).origin):
            self._catalog.expose_results(cursor, graph, result)
            cursor.execute(render_statement("nodes.first_rows", name=name, limit=limit))
            names = [column[0] for column in cursor.description]
            return [dict(zip(names, row, strict=True)) for row in cursor.fetchall()]

    def supply(self, graph: Graph, result: NodeResult) -> None:
        """Use `result` for the node of its name."""
        self._futures[graph, Ref(result.view.name)] = spawn_thread(lambda: result)

    def _submit_once(self, key: Hashable, task: Callable[[], Any]) -> Future[Any]:
        with self._lock:
            if key not in self._futures:
                self._futures[key] = spawn_thread(task)
            return self._futures[key]

    def _resolve(self, graph: Graph, ref: Ref) -> NodeResult:
        if ref.over in (schema.PERIODS, schema.BASE_PERIOD):
            return self._gather_periods(graph, ref)
        if graph.is_sharded(ref.name):
            return self._gather_shards(graph, ref.name, ref.over or schema.EVERYBODY).with_name(ref.alias)
        if ref.over:
            raise ModelError(f"{ref.name} is shop-wide, so it cannot be gathered over {ref.over}.")
        if not graph.get_model(ref.name).path:
            raise ModelError(f"{ref.name} exists only while hmrec evaluates or publishes.")
        parents = tuple(self.finish(graph, graph.render_model(ref.name).refs))
        cache_key, is_cacheable = self._compute_cache_key(graph, ref.name, parents)
        # With a content hash, its descendants stay cached while its rows are the same.
        uses_content_hash = not is_cacheable or graph.get_model(ref.name).cache is not None
        node = graph.render_model(ref.name).node
        compute = partial(self._compute_node, graph, node, cache_key, parents, uses_content_hash=uses_content_hash)
        if partitions := get_partitions(graph, ref.name):
            compute = partial(self._gather_partitions, graph, ref.name, cache_key, partitions)
        elif graph.get_model(ref.name).split_by and node.kind == "table" and not uses_content_hash:
            compute = partial(self._gather_chunks, graph, node, cache_key, parents)
        result: NodeResult = self._submit_once(cache_key, compute).result()
        return result

    def _gather_partitions(
        self, graph: Graph, name: str, cache_key: str, partitions: Sequence[Partition]
    ) -> NodeResult:
        futures = [
            self.start(graph.with_variables(**partition.variables, partitions=()), [name])[0]
            for partition in partitions
        ]
        paths = [self.cache.get_path(result.fingerprint, "parquet") for result in gather_results(futures)]
        sql = select_partitions(self.session.connection, graph.get_model(name).kind, partitions, paths)
        return NodeResult(create_view_node(name, sql), cache_key)

    def _gather_chunks(self, graph: Graph, node: Node, cache_key: str, parents: tuple[NodeResult, ...]) -> NodeResult:
        """Compute `node` in chunks, one for each range between the values of its model's `split_by`."""
        bounds = self.fetch_rows(graph, str(graph.get_model(node.name).split_by))
        column = next(iter(bounds[0])) if bounds else ""
        keys, futures = [], []
        for lower, upper in pairwise([None, *sorted(row[column] for row in bounds), None]):
            sql = render_statement("nodes.range", rows=node.sql, column=column, lower=lower, upper=upper)
            keys.append(compute_digest(cache_key, lower))
            arguments = graph, replace(node, sql=sql), keys[-1], parents
            futures.append(spawn_thread(partial(self._compute_node, *arguments, uses_content_hash=False)))
        gather_results(futures)
        return self._create_stored_result(node, cache_key, [self.cache.get_path(key, "parquet") for key in keys])

    def _compute_cache_key(self, graph: Graph, name: str, parents: Iterable[NodeResult]) -> tuple[str, bool]:
        parent_fingerprints = [parent.fingerprint for parent in parents]
        if cache_key := compute_fingerprint(graph, name, parent_fingerprints, self._get_file_state):
            return cache_key, True
        return compute_digest(self._nonce, vars(graph.render_model(name).node), parent_fingerprints), False

    def _compute_node(
        self, graph: Graph, node: Node, cache_key: str, parents: tuple[NodeResult, ...], *, uses_content_hash: bool
    ) -> NodeResult:
        paths = {} if node.kind == "view" else {node.name: self.cache.get_path(cache_key, "parquet")}
        if not (paths or uses_content_hash or node.is_user_defined):
            self._log_costs(graph, {node.name: Cost()}, "view")
            return NodeResult(node, cache_key, parents)

        def task() -> tuple[Mapping[str, Cost], str]:
            with self.session.acquire_slot(node.name) as (cursor, job), translate_errors(node.origin, node.sql):
                self._catalog.expose_results(cursor, graph, parents)
                costs = run_nodes(cursor, [node], job, paths)
                if not uses_content_hash:
                    return costs, cache_key
                rows = select_stored_result(cursor, node, [*paths.values()]) if paths else select_table(node.name)
                row_count, row_hash = hash_rows(cursor, rows)
                return {node.name: replace(costs[node.name], rows=row_count)}, compute_digest(
                    node.name, row_count, row_hash
                )

        result_fingerprint = self._run_cached(graph, cache_key, task)
        if paths:
            return self._create_stored_result(node, result_fingerprint, [*paths.values()])
        return NodeResult(node, result_fingerprint, parents)

    def _create_stored_result(self, node: Node, cache_key: str, paths: list[Path]) -> NodeResult:
        return NodeResult(
            create_view_node(node.name, select_stored_result(self.session.connection, node, paths)), cache_key
        )

    def _run_cached(self, graph: Graph, cache_key: str, task: Callable[[], tuple[Mapping[str, Cost], Any]]) -> Any:
        status = "cached"

        def run() -> object:
            nonlocal status
            if graph not in self._preloaded_graphs:
                self._preloaded_graphs.add(graph)
                preload_step_modules(graph.list_rendered_nodes())
            status, (costs, value) = "ran", task()
            return {name: vars(cost) for name, cost in costs.items()}, value

        costs, value = self.cache.get_or_compute(cache_key, run)
        self._log_costs(graph, {name: Cost(**cost) for name, cost in costs.items()}, status)
        return value

    def _log_costs(self, graph: Graph, costs: Mapping[str, Cost], status: str) -> None:
        for name, cost in costs.items():
            seconds, cutoff = round(cost.seconds, 3) if status == "ran" else 0, str(graph.period.cutoff)
            self.log.append({"name": name, "cutoff": cutoff, "status": status, "rows": cost.rows, "seconds": seconds})

    def _gather_periods(self, graph: Graph, ref: Ref) -> NodeResult:
        table, run_cutoff = str(ref.over), graph.period.cutoff
        owner = graph.root if table == schema.BASE_PERIOD else graph
        periods = sorted({(row["cutoff"], row["horizon"]) for row in self.fetch_rows(owner, table)})
        assert isinstance(run_cutoff, date)
        if not periods or any((run_cutoff - cutoff).days < horizon for cutoff, horizon in periods):
            raise ModelError(f"{table} must have a row, and each of its periods must end by the cut-off {run_cutoff}.")
        is_sharded = graph.get_source_graph(ref).is_sharded(ref.name)
        if graph.get_model(ref.name).kind == "view" and not is_sharded:
            raise ModelError(f"{ref.name} is a view. Make it a table to gather it over {table}.")
        inner = Ref(ref.name, schema.BUYERS if is_sharded else None)
        futures = [self.start(owner.for_period(Period(*period, training=True)), [inner])[0] for period in periods]
        labels = [{"cutoff": cutoff} for cutoff, _ in periods]
        return union_results(ref.alias, list(zip(labels, gather_results(futures), strict=True)))

    def _gather_shards(self, graph: Graph, name: str, members: str) -> NodeResult:
        full_plan, shard = create_shard_plan(graph, [name]), schema.SHARD
        refs = [Ref(members), *(ref for ref in full_plan.inputs if ref.name != shard or ref.over)]
        inputs = self.finish(graph, refs)
        resolved = {ref.alias: result for ref, result in zip(refs, inputs, strict=True)} | {shard: inputs[0]}
        for node in full_plan.nodes:
            parents = [resolved[ref.alias] for ref in graph.render_model(node.name).refs]
            resolved[node.name] = NodeResult(node, self._compute_cache_key(graph, node.name, parents)[0])
        # A user's Python is stored too, so that reading the build need not run it.
        stored_nodes = {node.name for node in full_plan.nodes if node.kind == "cached" or node.code} | {name}
        cache_keys = {node: compute_digest(resolved[node].fingerprint, "in shards") for node in stored_nodes}
        for cache_key in cache_keys.values():
            self.cache.used.setdefault(cache_key, set())
        task = partial(self._run_shards, graph, name, cache_keys, inputs)
        files = self._submit_once(cache_keys[name], partial(self._run_cached, graph, cache_keys[name], task)).result()
        paths = [self.cache.directory / file for file in files]
        return self._create_stored_result(graph.render_model(name).node, cache_keys[name], paths)

    def _run_shards(
        self, graph: Graph, name: str, cache_keys: Mapping[str, str], inputs: list[NodeResult]
    ) -> tuple[Mapping[str, Cost], list[str]]:
        members, cluster = inputs[0].view, self._sharding.cluster
        with self.session.acquire_slot() as (cursor, _), translate_errors(members.origin):
            self._catalog.expose_results(cursor, graph, inputs[:1])
            ranges = split_members(
                cursor, members.name, self._sharding.count, self._sharding.capacity, self.session.limits.slot_count
            )
        files, shards, shared = [], [], dict.fromkeys(result.view.name for result in inputs)
        for first_code, last_code in ranges:
            paths = {
                node: self.cache.get_path(node_key, f"{first_code}_{last_code}.parquet")
                for node, node_key in cache_keys.items()
            }
            files.append(paths[name].name)
            cached_nodes = [node for node, path in paths.items() if is_complete_parquet(path)]
            if name not in cached_nodes:
                members_sql = render_statement(
                    "nodes.shard_members", members=members.name, first_code=first_code, last_code=last_code
                )
                nodes = [
                    Node(schema.SHARD, schema.SHARD, members_sql),
                    *create_shard_plan(graph, [name], cached_nodes).nodes,
                ]
                stored = [
                    self._create_stored_result(graph.render_model(node).node, "", [paths[node]])
                    for node in cached_nodes
                ]
                shards.append(
                    Shard(graph.registry.macros, collect_views(inputs), collect_views(stored), nodes, paths, shared)
                )

        def run_locally(shard: Shard) -> Mapping[str, Cost]:
            with self.session.acquire_slot() as (cursor, job):
                self._catalog.expose_results(cursor, graph, inputs)
                return shard.run(cursor, job)

        costs: dict[str, Cost] = {}
        with self.session.track_job(f"{name} for {members.name}") as job:
            futures = [
                cluster.submit(shard) if cluster else spawn_thread(partial(run_locally, shard)) for shard in shards
            ]
            for future in futures:
                future.add_done_callback(lambda _: setattr(job, "done", (job.done or 0) + 1 / len(shards)))
            for part in gather_results(futures):
                costs |= {node: costs.get(node, Cost()) + cost for node, cost in part.items()}
        return {node: cost for node, cost in costs.items() if node != schema.SHARD}, files
