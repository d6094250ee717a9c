"""What a user's SQL reads besides other models: files, the clock, or inputs that cannot be determined."""

import glob
import json
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from hmrec.engine.session import Connection, connect
from hmrec.engine.statements import render_statement

PURE_TABLE_FUNCTIONS = re.compile(r"range|generate_series|unnest|repeat(_row)?|json_(each|tree)")
FILE_READERS = re.compile(r"read_(csv|parquet|json|ndjson|text|blob)\w*|parquet_scan|glob")
CLOCK = re.compile(r"(get_)?current_(date|(local)?time(stamp)?)|localtime(stamp)?|today|now|transaction_timestamp")
UNREPEATABLE = re.compile(r"random|(gen_random_)?uuid(v\d)?|getenv|getvariable|nextval")


@dataclass
class SqlDependencies:
    tables: set[str] = field(default_factory=set)
    """The tables that it names, other than its own CTEs."""
    columns: list[list[str]] = field(default_factory=list)
    """The parts of each column reference, in lower case."""
    aliases: dict[str, set[str]] = field(default_factory=dict)
    """Each aliased expression's name, with the names of the columns and functions in it."""
    paths: list[str] = field(default_factory=list)
    clock: bool = False
    unknown: bool = False


@cache
def _get_parser_connection() -> Connection:
    return connect(threads=1)


@lru_cache(maxsize=256)
def analyze_sql(sql: str) -> SqlDependencies:
    with _get_parser_connection().cursor() as cursor:
        ((tree,),) = cursor.execute(render_statement("nodes.syntax_tree"), [sql]).fetchall()
    syntax_nodes: list[dict[str, Any]] = []

    def collect_node(syntax_node: dict[str, Any]) -> dict[str, Any]:
        syntax_nodes.append(syntax_node)
        return syntax_node

    dependencies = SqlDependencies(unknown=json.loads(tree, object_hook=collect_node)["error"])
    cte_names = {str(syntax_node["key"]).lower() for syntax_node in syntax_nodes if "key" in syntax_node}
    for syntax_node in syntax_nodes:
        name = str(syntax_node.get("function_name") or ".".join(syntax_node.get("column_names", ()))).lower()
        dependencies.clock |= bool(CLOCK.fullmatch(name))
        dependencies.unknown |= "function_name" in syntax_node and bool(UNREPEATABLE.fullmatch(name))
        if "column_names" in syntax_node:
            dependencies.columns.append([column.lower() for column in syntax_node["column_names"]])
        if syntax_node.get("alias") and "class" in syntax_node:
            dependencies.aliases.setdefault(syntax_node["alias"], set()).update(_list_names(syntax_node))
        if syntax_node.get("type") == "BASE_TABLE":
            path = ".".join(syntax_node["qualified_name"]["path"])
            if re.search(r"[./]", path):
                dependencies.paths.append(path)
            elif path.lower() not in cte_names:
                dependencies.tables.add(path.lower())
        elif syntax_node.get("type") == "TABLE_FUNCTION":
            _add_table_function(syntax_node["function"], dependencies)
    return dependencies


def _list_names(tree: object) -> Iterator[str]:
    if isinstance(tree, dict):
        yield from map(str.lower, tree.get("column_names", [])[-1:])
        yield from filter(None, [tree.get("function_name")])
    if isinstance(tree, dict | list):
        for child in tree.values() if isinstance(tree, dict) else tree:
            yield from _list_names(child)


def _add_table_function(function: dict[str, Any], dependencies: SqlDependencies) -> None:
    name = function["function_name"].lower()
    if FILE_READERS.fullmatch(name) and function["arguments"]:
        first = function["arguments"][0]["expression"]
        is_list = first.get("function_name") == "list_value"
        for path in [item["expression"] for item in first["arguments"]] if is_list else [first]:
            dependencies.paths += [path["literal"]["text"]] if "text" in path.get("literal", ()) else [""]
    else:
        dependencies.unknown |= not PURE_TABLE_FUNCTIONS.fullmatch(name)


def expand_path(path: str) -> list[Path]:
    """Return the files that DuckDB reads for `path`, which may be a glob, a directory or a file: URL."""
    pattern = os.path.expanduser(re.sub(r"^file:(//(localhost)?)?(?=/)", "", path))  # noqa: PTH111
    matches = [] if "\0" in path else map(Path, glob.glob(pattern, recursive=True))  # noqa: PTH207
    return sorted(file for match in matches for file in (match, *match.rglob("*")) if file.is_file())
