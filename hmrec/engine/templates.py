"""Jinja for SQL, in a sandbox. Every value is rendered as a literal unless it is known to be SQL."""

import importlib.util
import marshal
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from types import CodeType
from typing import Any

import jinja2
from jinja2.bccache import Bucket
from jinja2.runtime import Context
from jinja2.sandbox import SandboxedEnvironment
from markupsafe import Markup

from hmrec.engine.cache import compute_digest
from hmrec.engine.files import get_file_state, write_atomically
from hmrec.engine.quoting import Query, Sql, compose_query, quote_identifier, quote_literal

PRINTED = "the SQL printed"
"""The variable in which a rendering collects what it prints. No template can spell this name."""
BUILT_IN_PREFIX = "hmrec"
"""The template `hmrec:PATH` is the built-in one, even if the project has a file at PATH."""


class _BytecodeCache(jinja2.BytecodeCache):
    """Compiled templates: in memory, and the built-in ones also on disk beside Python's own bytecode."""

    def __init__(self) -> None:
        self._directory = Path(importlib.util.cache_from_source(__file__)).with_name("templates")
        self._version = compute_digest(sys.version, jinja2.__version__, get_file_state(Path(__file__)))
        self._code: dict[tuple[str, str], CodeType] = {}
        self.built_in_roots: set[Path] = set()

    def load_bytecode(self, bucket: Bucket) -> None:
        bucket.code = self._code.get((bucket.key, bucket.checksum))
        if bucket.code is None:
            with suppress(OSError, EOFError, ValueError, TypeError):
                version, checksum, code = marshal.loads((self._directory / bucket.key).read_bytes())
                if (version, checksum) == (self._version, bucket.checksum):
                    bucket.code = code

    def dump_bytecode(self, bucket: Bucket) -> None:
        assert bucket.code is not None
        self._code[bucket.key, bucket.checksum] = bucket.code
        if self.built_in_roots.intersection(Path(bucket.code.co_filename).parents):
            with suppress(OSError):  # a read-only install compiles in each process
                self._directory.mkdir(parents=True, exist_ok=True)
                with write_atomically(self._directory / bucket.key) as temp_path:
                    temp_path.write_bytes(marshal.dumps((self._version, bucket.checksum, bucket.code)))


_bytecode_cache = _BytecodeCache()


class _Sandbox(SandboxedEnvironment):
    def is_safe_attribute(self, obj: Any, attr: str, value: Any) -> bool:
        """Refuse the attributes of a Query too, because its paths can write and delete files."""
        return not isinstance(obj, Query) and super().is_safe_attribute(obj, attr, value)


@jinja2.pass_context
def _finalize(context: Context, value: object) -> Markup:
    if isinstance(value, Query):
        context.get(PRINTED, []).append(value)
    return value if isinstance(value, Markup) else Markup(quote_literal(value))


def create_environment(directories: Sequence[Path]) -> jinja2.Environment:
    """Create an environment in which earlier directories win. The last one holds the built-in models.

    Autoescaping is on so that Jinja marks what macros return as SQL.
    """
    _bytecode_cache.built_in_roots.add(directories[-1])
    built_in_loader = jinja2.PrefixLoader({BUILT_IN_PREFIX: jinja2.FileSystemLoader(directories[-1])}, ":")
    jinja = _Sandbox(
        loader=jinja2.ChoiceLoader([built_in_loader, jinja2.FileSystemLoader(directories, encoding="utf-8-sig")]),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        autoescape=True,
        auto_reload=False,
        bytecode_cache=_bytecode_cache,
        finalize=_finalize,
    )
    jinja.filters["columns"] = lambda names: Sql(", ".join(map(quote_identifier, names)))
    jinja.filters.update(identifier=quote_identifier, literal=lambda value: Sql(quote_literal(value)), sql=Sql)
    return jinja


def render_query(template: jinja2.Template, variables: Mapping[str, Any]) -> Query:
    """Return the rendered SQL, with the dependencies of each Query that the template printed."""
    printed: list[Query] = []
    text = template.render({**variables, PRINTED: printed}).strip().removesuffix(";")
    return compose_query(text, printed)


def render_sql(template: jinja2.Template, variables: Mapping[str, Any]) -> Sql:
    """Return the rendered SQL of a statement whose result is not cached."""
    return Sql(render_query(template, variables).text)
