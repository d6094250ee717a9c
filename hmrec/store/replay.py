"""Runs a build's per-customer nodes again for a few customers, on the tables in its database."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from hmrec import schema
from hmrec.engine.cache import compute_digest
from hmrec.engine.error_translation import translate_errors
from hmrec.engine.executor import preload_step_modules, run_nodes
from hmrec.engine.models import find_built_in_steps
from hmrec.engine.nodes import Node, create_view_node
from hmrec.engine.session import Connection, Job
from hmrec.engine.statements import render_statement
from hmrec.errors import ModelError, UsageError
from hmrec.store.build_reader import BuildReader, Relation, fetch_values, run_query

SEARCH_PATH = "set search_path = 'hmrec.coded,hmrec.main'"


@contextmanager
def replay_customers(build: BuildReader, customers: Sequence[int], until: str = "") -> Iterator[Connection]:
    """Yield a cursor on which each node's name gives these customers' rows. It runs none of a user's Python."""
    nodes = _load_nodes(build.plan["nodes"])
    names = [node.name for node in nodes]
    nodes = [
        create_view_node(node.name, render_statement("replay.stored_rows", name=node.name)) if node.code else node
        for node in nodes
    ]
    members_sql = render_statement("replay.members", customers=customers)
    with _open_replay_cursor(build, members_sql, nodes[: names.index(until) + 1] if until else nodes) as cursor:
        yield cursor


def compute_basket_list(build: BuildReader, customer: int, articles: list[int]) -> Any:
    """Return an Arrow table: the list of `customer`, or of COLD_START, after a further purchase of `articles`."""
    members_sql = render_statement("replay.basket_member", customer=customer, article_count=len(articles))
    basket = render_statement("replay.basket_history", customer=customer, articles=articles)
    nodes = [_attach_source(node) if node.code else node for node in _load_nodes(build.plan["nodes"])]
    with _open_replay_cursor(build, members_sql, [Node("history", "the basket", basket), *nodes]) as cursor:
        return cursor.sql(render_statement("replay.basket_list")).to_arrow_table()


def compute_related_lists(build: BuildReader, lists: str) -> Relation:
    """Return the `similar` or `together` lists of every article."""
    if "related" not in build.plan:
        raise UsageError(f"This build is from an earlier hmrec, which cannot export {lists}. Build again.")
    nodes = _load_nodes(build.plan["related"][lists], kind=None)
    with build.connection.cursor() as cursor:
        cursor.execute(SEARCH_PATH)
        run_nodes(cursor, nodes, Job(threads=fetch_values(run_query(build, "thread_count"))[0]))
        with translate_errors(f"the lists of {lists}"):
            return build.connection.from_arrow(cursor.table(nodes[-1].name).to_arrow_table())


def run_step(cursor: Connection, name: str, **inputs: str) -> None:
    """Run one of hmrec's own steps, after which its name gives its rows."""
    run_nodes(cursor, [Node(name, name, step=name, module=_get_step_modules()[name], inputs=inputs)], Job())


@contextmanager
def _open_replay_cursor(build: BuildReader, members_sql: str, nodes: list[Node]) -> Iterator[Connection]:
    preload_step_modules(nodes)
    with build.connection.cursor() as cursor:
        cursor.execute(SEARCH_PATH)
        run_nodes(cursor, [Node(schema.SHARD, schema.SHARD, members_sql), *nodes], Job())
        yield cursor


def _load_nodes(stored: list[dict[str, Any]], kind: str | None = "table") -> list[Node]:
    """Return a stored plan's nodes, by default as tables, because a view would read the whole log at each use."""
    nodes = [replace(Node(**node), kind=kind or node["kind"], module="") for node in stored]
    return [
        replace(node, module=_get_step_modules()[node.step]) if node.step and not node.code else node for node in nodes
    ]


@cache
def _get_step_modules() -> dict[str, str]:
    return {model.name: model.module for model in find_built_in_steps(schema.STEPS_PACKAGE)}


def _attach_source(node: Node) -> Node:
    """Return a user's step with the source from its file. Raise ModelError if that changed since the build."""
    path = Path(node.origin)
    code = path.read_text("utf-8-sig", errors="replace") if path.is_file() else ""
    if compute_digest(code) != node.code:
        raise ModelError(f"A basket's list needs {path} as it was for this build. Build again.")
    return replace(node, code=code)
