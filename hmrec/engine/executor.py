"""Runs a node's SQL or Python."""

import importlib
import inspect
import re
import sys
import threading
import time
import traceback
from annotationlib import Format
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import Any

import duckdb

from hmrec.engine.error_translation import translate_errors
from hmrec.engine.files import write_atomically
from hmrec.engine.nodes import Node, create_view_node, select_table
from hmrec.engine.quoting import is_safe_to_parenthesize, quote_identifier
from hmrec.engine.session import Connection, Job, StoppedError
from hmrec.engine.statements import render_statement, render_statement_query
from hmrec.engine.user_modules import isolate_local_modules
from hmrec.errors import AuditError, HmrecError, ModelError

DICTIONARY_LIMITS = {"numbered": (65_536, 8_000_000)}
"""The log's long ids are kept as a dictionary, on which joins and groups are faster too."""
DEFAULT_DICTIONARY_LIMITS = (8192, 250_000)
"""Each column reserves its dictionary's memory, and a catalogue may have a thousand columns."""
ROWS_PER_BATCH = 16_000
"""A streamed batch fits the core's cache. With a power of two, its columns would share cache lines."""
_import_lock = threading.RLock()
"""Two threads that enter SciPy's circular imports at different points can deadlock."""


@dataclass(frozen=True)
class Cost:
    seconds: float = 0
    rows: int | None = None

    def __add__(self, other: Cost) -> Cost:
        rows = other.rows if self.rows is None else self.rows + (other.rows or 0)
        return Cost(self.seconds + other.seconds, rows)


def create_temp_views(cursor: Connection, views: Iterable[Node]) -> None:
    for node in views:
        with translate_errors(node.origin, node.sql):
            cursor.execute(node.format_statement("temp"))


def run_nodes(
    cursor: Connection,
    nodes: Sequence[Node],
    job: Job,
    paths: Mapping[str, Path] | None = None,
    shared_tables: dict[str, Any] | None = None,
) -> dict[str, Cost]:
    """Run `nodes` in order, each readable by name from the later ones. Those in `paths` are stored as parquet.

    A step's input that is named in `shared_tables` is read once, and kept there for later steps and shards.
    """
    costs = {}
    for node in nodes:
        job.report()
        start_time = time.perf_counter()
        with translate_errors(node.origin, node.sql):
            path = (paths or {}).get(node.name)
            rows = _run_node(cursor, node, job, path, shared_tables or {})
            if path and node is not nodes[-1]:
                create_temp_views(cursor, [create_view_node(node.name, select_stored_result(cursor, node, [path]))])
        costs[node.name] = Cost(time.perf_counter() - start_time, rows)
    return costs


def select_stored_result(connection: Connection, node: Node, paths: list[Path]) -> str:
    """Return a select of the node's parquet files `paths`, with its original column types."""
    if node.kind == "numbered":
        return render_statement("cache.read_numbered", paths=paths)
    columns = "*"
    if node.is_user_defined or node.step:
        with connection.cursor() as cursor:
            ((columns,),) = cursor.execute(render_statement("cache.stored_columns", path=paths[0])).fetchall()
    return render_statement("cache.read", columns=columns, paths=paths)


def hash_rows(cursor: Connection, sql: str) -> tuple[int, object]:
    """Return the row count of `sql`, and a value that identifies its columns and its rows in any order."""
    relation = cursor.sql(sql)
    types = dict(zip(relation.columns, map(str, relation.types), strict=True))
    text_columns = [name for name, column_type in types.items() if "VARCHAR" in column_type]
    statement = render_statement("nodes.row_hash", rows=sql, columns=list(types), text_columns=text_columns)
    ((row_count, hash_sum),) = cursor.execute(statement).fetchall()
    return row_count, (list(types.items()), hash_sum)


def _run_node(cursor: Connection, node: Node, job: Job, path: Path | None, shared_tables: dict[str, Any]) -> int | None:
    sql, row_count, columns = node.sql, None, "*"
    if node.step:
        table = _call_step(cursor, node, job, shared_tables)
        cursor.register(registered_name := f"{node.name} rows" if path else node.name, table)
        row_count, sql = table.num_rows, select_table(registered_name)
    if node.is_user_defined or node.step:
        columns = _validate_columns(cursor, node, sql)
    if path:
        return _write_parquet(cursor, node, sql, columns, path)
    if not node.step:
        row_count = next((count for (count,) in cursor.execute(node.format_statement("temp")).fetchall()), None)
    _check_key(cursor, node, select_table(node.name))
    return row_count


def _write_parquet(cursor: Connection, node: Node, sql: str, columns: str, path: Path) -> int:
    """Store the rows of `sql` at `path`, with the select list `columns` as metadata, and return their count."""
    dictionary_size, dictionary_bytes = DICTIONARY_LIMITS.get(node.kind, DEFAULT_DICTIONARY_LIMITS)
    with write_atomically(path) as temp_path:
        statement = render_statement(
            "cache.write",
            rows=sql,
            path=str(temp_path),
            columns=columns,
            dictionary_size=dictionary_size,
            dictionary_bytes=dictionary_bytes,
        )
        ((row_count,),) = cursor.execute(statement).fetchall()
        if row_count > 1:
            _check_key(cursor, node, render_statement("cache.read", paths=[temp_path]))
    return int(row_count)


def _validate_columns(cursor: Connection, node: Node, sql: str) -> str:
    """Check the columns, and return a select list that restores fixed array sizes, which parquet loses."""
    if not is_safe_to_parenthesize(sql):
        raise ModelError(f"{node.origin} must be one select, with no ';' in it and no unmatched bracket.")
    types = {name.lower(): kind for name, kind, *_ in cursor.execute(f"describe ({sql}\n)").fetchall()}
    for name in node.required:
        if name.lower() not in types:
            raise ModelError(f"{node.origin} must have a column {name}. Its columns are {', '.join(types)}.")
    for name in set(node.reserved) & set(types):
        raise ModelError(f"{node.origin} has a column {name}, a name that hmrec keeps for itself. Rename it.")
    arrays = {name: kind for name, kind in types.items() if re.search(r"\[\d+]", kind)}
    return render_statement_query("cache.array_casts", arrays=arrays).text


def _check_key(cursor: Connection, node: Node, sql: str) -> None:
    if node.unique:
        duplicates_sql = render_statement("nodes.duplicate_key", key=node.unique, rows=sql)
        for row in cursor.execute(duplicates_sql).fetchall():
            values = ", ".join(f"{column} = {value}" for column, value in zip(node.unique, row, strict=True))
            raise AuditError(f"{node.origin} breaks its key: it has several rows with {values}.")


def _call_step(cursor: Connection, node: Node, job: Job, shared_tables: dict[str, Any]) -> Any:
    import pyarrow as pa

    tables = {
        parameter: _read_batches(cursor, name)
        if parameter == node.streamed
        else _read_table(cursor, name, shared_tables)
        for parameter, name in node.inputs.items()
    }
    with _translate_step_errors(node), isolate_local_modules() if node.is_user_defined else nullcontext():
        function = _load_step_function(node)
        signature = inspect.signature(function, annotation_format=Format.STRING)  # a type need not be imported
        job_argument = {"job": job} if "job" in signature.parameters else {}
        table = function(**tables, **node.options, **job_argument)
        if not hasattr(table, "__arrow_c_stream__"):
            raise ModelError(f"{node.origin}: {node.step} must return an Arrow table, not {table!r:.60}.")
        return table if isinstance(table, pa.Table) else pa.table(table)


def preload_step_modules(nodes: Iterable[Node]) -> None:
    """Import the modules of built-in steps on another thread, while DuckDB runs the nodes before them."""

    def import_modules(names: list[str]) -> None:
        for name in names:
            with _import_lock, suppress(Exception):  # the step reports the error when it runs
                importlib.import_module(name)

    if names := [node.module for node in nodes if node.module and node.module not in sys.modules]:
        threading.Thread(target=import_modules, args=(names,)).start()


def _load_step_function(node: Node) -> Callable[..., Any]:
    """Return the step's function. A user's is compiled from the fingerprinted source, also on a worker."""
    with _import_lock:
        if node.module:
            module = importlib.import_module(node.module)
        else:
            module = sys.modules[f"hmrec step {node.name}"] = ModuleType(f"hmrec step {node.name}")
            module.__file__ = node.origin
            exec(compile(node.code, node.origin, "exec"), vars(module))
    function: Callable[..., Any] = getattr(module, node.step)
    return function


@contextmanager
def _translate_step_errors(node: Node) -> Iterator[None]:
    try:
        yield
    except (Exception, SystemExit) as error:
        if not node.is_user_defined or isinstance(error, HmrecError | StoppedError | MemoryError):
            raise
        frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename == node.origin]
        location = f", line {frames[-1].lineno}" if frames else ""
        raise ModelError(f"{node.origin}{location}: {type(error).__name__}: {error}") from error


def _read_table(cursor: Connection, name: str, shared_tables: dict[str, Any]) -> Any:
    if (table := shared_tables.get(name)) is None:
        table = cursor.table(quote_identifier(name)).to_arrow_table()
        if name in shared_tables:
            table = shared_tables[name] = table.combine_chunks()
    return table


def _read_batches(cursor: Connection, name: str) -> Iterator[Any]:
    try:
        yield from cursor.table(quote_identifier(name)).to_arrow_reader(ROWS_PER_BATCH)
    except OSError as error:  # Arrow wraps DuckDB's errors in OSError
        raise duckdb.Error(str(error)) from None
