"""Static analysis of what a Python step reads besides its parameters."""

import ast
import importlib.util
import os
import re
import site
import sysconfig
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path

PURE_PACKAGES = frozenset(
    {
        *("__future__", "abc", "bisect", "collections", "copy", "csv", "dataclasses", "datetime", "decimal", "enum"),
        *("fractions", "functools", "hashlib", "heapq", "itertools", "json", "math", "operator", "pathlib", "random"),
        *("re", "statistics", "string", "typing", "unicodedata", "warnings"),
        *("catboost", "gensim", "hmrec", "implicit", "lightgbm", "numba", "numpy", "pandas", "polars", "pyarrow"),
        *("scipy", "sklearn", "xgboost"),
    }
)
"""Packages that reach files, the environment or the clock only through the identifiers below."""
FILE_READERS = re.compile(r"open(_\w+)?|(read|scan|load)_\w+|load(txt|mat)?|genfromtxt|fromfile|memmap|memory_map")
"""Functions whose first argument is a path. A call with a literal path is tracked; any other use is not."""
IMPURE_IDENTIFIERS = re.compile(
    r"__(file|import|builtins|loader|spec)__|eval|exec|getattr|globals|input(_stream)?|os|sys|environ"
    r"|exists|is_(file|dir)|l?stat|r?glob|iterdir|walk|cwd|home|resolve|absolute|expanduser|fromregex|mmread"
    r"|\w*File\w*|\w+_file|corpus_file|\w*Corpus\w*|LineSentence|datasets?|ParquetDataset|HDFStore|DataSource"
    r"|fs|flight|downloader|sql|now|utcnow|today|SystemRandom|Project|Result|Evaluation"
)
CLOCK_LITERALS = frozenset({"now", "today"})
"""NumPy and pandas parse these strings as the current time."""


@dataclass(frozen=True)
class StepDependencies:
    packages: frozenset[str]
    """The top-level names of its imports."""
    string_literals: frozenset[str]
    """Any of these may name a file."""
    is_complete: bool
    """False if the step may read anything other than its packages and the files that `string_literals` name."""


@lru_cache(maxsize=64)
def analyze_step_source(source: str) -> StepDependencies:
    """Return the dependencies of the steps in `source`, the text of a Python file, without running it."""
    nodes = list(ast.walk(ast.parse(source)))
    modules = {alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names}
    modules |= {"." * node.level + (node.module or "") for node in nodes if isinstance(node, ast.ImportFrom)}
    packages = frozenset(module.partition(".")[0] for module in modules)
    literals = frozenset(filter(None, map(_get_string_literal, nodes)))
    tracked_readers = {node.func for node in nodes if isinstance(node, ast.Call) and _reads_literal_path(node)}
    identifiers = {name for node in nodes if node not in tracked_readers for name in _get_identifiers(node)}
    is_impure = any(FILE_READERS.fullmatch(name) or IMPURE_IDENTIFIERS.fullmatch(name) for name in identifiers)
    return StepDependencies(
        packages=packages - {""},
        string_literals=literals,
        is_complete=packages <= PURE_PACKAGES and not is_impure and not literals & CLOCK_LITERALS,
    )


def _get_string_literal(node: ast.AST) -> str | None:
    return node.value if isinstance(node, ast.Constant) and isinstance(node.value, str) else None


def _reads_literal_path(call: ast.Call) -> bool:
    """Return True for a call such as `open("a.txt")`, `pq.read_table("a.parquet")` or `Path("a.txt").read_text()`."""
    match call:
        case ast.Call(func=ast.Attribute(attr="read_text" | "read_bytes" | "open", value=receiver)):
            match receiver:
                case ast.Call(func=ast.Name("Path") | ast.Attribute(attr="Path"), args=[path]):
                    return _get_string_literal(path) is not None
        case ast.Call(func=ast.Name(name) | ast.Attribute(attr=name), args=[ast.Constant(str(path)), *_]):
            is_file_path = bool(re.fullmatch(r"[^:*?\s]+\.\w+", path))  # no URL, glob, directory or query
            return is_file_path and bool(FILE_READERS.fullmatch(name))
    return False


def _get_identifiers(node: ast.AST) -> list[str]:
    match node:
        case ast.Name(name) | ast.Attribute(attr=name) | ast.keyword(arg=str(name)):
            return [name]
        case ast.alias(name) | ast.ImportFrom(module=str(name)):
            return name.split(".")
    return []


def find_package_file(package: str) -> Path | None:
    """Return the file that `import package` loads, or None if the package is missing or built in."""
    try:
        spec = importlib.util.find_spec(package)
    except ValueError:  # it is in sys.modules with no __spec__
        return None
    return Path(spec.origin) if spec and spec.origin and spec.has_location else None


def is_installed(path: Path | str) -> bool:
    """Return True if `path` belongs to the standard library, an installed package or hmrec."""
    return str(path).startswith(_get_installation_prefixes())


@cache
def _get_installation_prefixes() -> tuple[str, ...]:
    directories = [sysconfig.get_path(name) for name in ("stdlib", "platstdlib")]
    directories += [*site.getsitepackages(), site.getusersitepackages(), str(Path(__file__).parents[1])]
    return tuple(directory + os.sep for directory in directories)
