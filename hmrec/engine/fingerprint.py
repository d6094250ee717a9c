"""Cache keys for results: equal only if all of the results' inputs are equal."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from datetime import date
from functools import cache
from pathlib import Path

import duckdb

from hmrec.engine.cache import compute_code_digest, compute_digest
from hmrec.engine.external_dependencies import analyze_sql, expand_path
from hmrec.engine.files import get_file_state
from hmrec.engine.graph import Graph
from hmrec.engine.nodes import Node
from hmrec.engine.statements import STATEMENTS_DIRECTORY
from hmrec.engine.step_dependencies import analyze_step_source, find_package_file, is_installed

NUMERIC_PACKAGES = ("gensim", "llvmlite", "numba", "numpy", "pyarrow", "scipy", "xgboost")
"""The packages on whose versions the results of the built-in steps may depend."""


@dataclass(frozen=True)
class Dependencies:
    """What a model reads besides its parents."""

    files: list[Path]
    package_files: tuple[Path, ...] = ()
    reads_clock: bool = False
    is_complete: bool = True
    """False if the model may read more than this."""


def compute_fingerprint(
    graph: Graph, name: str, parents: Iterable[str], get_state: Callable[[Path], object] = get_file_state
) -> str | None:
    """Return the model's cache key, given its parents' keys, or None if its inputs cannot be determined."""
    model, dependencies = graph.get_model(name), find_dependencies(graph, name)
    if not dependencies.is_complete or model.cache == "never":
        return None
    return compute_digest(
        duckdb.__version__,
        compute_code_digest(Path(__file__).parent),
        compute_code_digest(STATEMENTS_DIRECTORY),
        compute_code_digest(model.path.parent) if model.step and model.path and not model.is_user_defined else None,
        graph.registry.macros_digest,
        vars(graph.render_model(name).node) | {"origin": ""},
        list(parents),
        [(path, get_state(path)) for path in (*dependencies.files, *dependencies.package_files)],
        date.today() if dependencies.reads_clock else None,
    )


def find_dependencies(graph: Graph, name: str) -> Dependencies:
    model, rendered = graph.get_model(name), graph.render_model(name)
    if model.step:
        return (
            _find_step_dependencies(rendered.node)
            if model.is_user_defined
            else Dependencies([], _find_numeric_packages())
        )
    files = list(rendered.query.files)
    if not (model.is_user_defined or rendered.query.user_text):
        return Dependencies(files)
    reads = analyze_sql(rendered.node.sql)
    matches = [expand_path(path) for path in reads.paths]
    files += [file for matched_files in matches for file in matched_files]
    return Dependencies(files, reads_clock=reads.clock, is_complete=not reads.unknown and all(matches))


def _find_step_dependencies(node: Node) -> Dependencies:
    analysis = analyze_step_source(node.code)
    strings = {os.path.expanduser(text) for text in (*analysis.string_literals, *_list_strings(node.options))}  # noqa: PTH111
    files = [Path(text) for text in sorted(strings) if os.path.isfile(text)]  # noqa: PTH113 (never raises)
    package_files = tuple(filter(None, map(find_package_file, sorted(analysis.packages))))
    is_complete = analysis.is_complete and all(map(is_installed, package_files))
    return Dependencies(files, package_files, is_complete=is_complete)


@cache
def _find_numeric_packages() -> tuple[Path, ...]:
    return tuple(filter(None, map(find_package_file, NUMERIC_PACKAGES)))


def _list_strings(value: object) -> Iterator[str]:
    """Yield the strings in a setting's value, at any depth."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, Mapping | list | tuple):
        for element in value.values() if isinstance(value, Mapping) else value:
            yield from _list_strings(element)
