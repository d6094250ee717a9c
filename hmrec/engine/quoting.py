"""Quotes values and names as SQL, and validates users' SQL fragments."""

import glob
import math
from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass
from datetime import date, datetime
from pathlib import Path

import duckdb

from hmrec.errors import UsageError


class Sql(str):
    """Text that is SQL already, which `quote_literal` passes through."""

    __slots__ = ()


@dataclass(frozen=True)
class Query:
    """SQL with the dependencies that the cache must know of. Formatting it gives its text."""

    text: str
    files: tuple[Path, ...] = ()
    user_text: str = ""
    """The part of `text` that a user wrote, which may read anything."""

    def __str__(self) -> str:
        return self.text

    def __bool__(self) -> bool:
        return bool(self.text)


def compose_query(text: str, parts: Sequence[Query]) -> Query:
    """Return the query `text`, which contains `parts` and so has all of their dependencies."""
    files = dict.fromkeys(file for part in parts for file in part.files)
    return Query(text, tuple(files), "".join(part.user_text for part in parts))


def quote_identifier(name: str) -> Sql:
    return Sql('"' + name.replace('"', '""') + '"')


def quote_literal(value: object) -> str:
    match value:
        case Sql():
            return value
        case Query():
            return value.text
        case None:
            return "null"
        case bool():
            return str(value).lower()
        case float() if not math.isfinite(value):
            return f"'{value}'::double"
        case int() | float():
            return f"({value!r})" if value < 0 else repr(value)  # after a minus, "-1" would start a comment
        case str():
            quoted = "'" + value.replace("'", "''") + "'"
            return "(" + quoted.replace("\0", "' || chr(0) || '") + ")" if "\0" in value else quoted
        case datetime():
            return f"timestamp '{value}'"
        case date():
            return f"date '{value}'"
        case Path():
            return quote_literal(glob.escape(str(value)))  # DuckDB reads every path as a pattern
        case Mapping():
            return "{" + ", ".join(f"{quote_literal(key)}: {quote_literal(item)}" for key, item in value.items()) + "}"
        case Set():
            return quote_literal(sorted(value))
        case Sequence():
            return "[" + ", ".join(map(quote_literal, value)) + "]"
    # Printing one of Jinja's undefined values raises an error that names the variable.
    raise TypeError(f"{value!s:.40}, a {type(value).__name__}, cannot be written in SQL")


def is_safe_to_parenthesize(text: str) -> bool:
    """Return True if `text` has no `;` and no unmatched `)`, so that it cannot escape enclosing parentheses."""
    encoded, depth = text.encode(), 0
    for start, kind in duckdb.tokenize(text):
        symbol = encoded[start : start + 1] if kind == duckdb.token_type.operator else b""
        depth += (symbol == b"(") - (symbol == b")")
        if symbol == b";" or depth < 0:
            return False
    return True


def parse_condition(text: str, label: str, advice: str = "") -> Query:
    """Return `text` as exactly one parenthesized expression. `label` is the setting or option that gave it."""
    query = Query(f"(\n{text}  -- {label}\n)", user_text=text)
    if not is_safe_to_parenthesize(text):
        raise UsageError(f"{label} ({text}) must be one condition, with no ';' and no unmatched bracket.")
    try:
        duckdb.SQLExpression(query.text)
    except duckdb.Error as error:
        raise UsageError(f"{label} ({text}): {str(error).splitlines()[0]}\n{advice}".strip()) from None
    return query
