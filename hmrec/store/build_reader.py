"""The base of Result and Evaluation: a read-only connection to a published build."""

import os
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import duckdb

from hmrec.config import parse_memory_size
from hmrec.engine.error_translation import translate_errors
from hmrec.engine.quoting import quote_literal
from hmrec.errors import UsageError
from hmrec.schema import SQL_DIRECTORY
from hmrec.store.layout import (
    BUILD,
    MANIFEST,
    PLAN,
    find_published,
    get_databases,
    get_file_name,
    open_databases,
    read_versioned_json,
)
from hmrec.store.manifest import read_manifest
from hmrec.store.migrations import migrate_plan

Relation = duckdb.DuckDBPyRelation
Parameters = Sequence[object] | Mapping[str, object] | None


class BuildReader:
    """It keeps reading the build that it opened, whatever is built afterwards.

    With `list_name`, it reads that named list as if it were the main one. `directories` replaces the published
    directories, by target.
    """

    def __init__(
        self,
        out: str | os.PathLike[str],
        target: str | None,
        list_name: str | None = None,
        directories: Mapping[str, Path] | None = None,
    ) -> None:
        self.out, self.list_name = Path(out), list_name
        self.directories = dict(directories or find_published(self.out, BUILD if list_name else target))
        self.target, self.directory = next(iter(self.directories.items()))
        self.manifest = read_manifest(self.directory)
        if list_name:
            if list_name not in self.manifest.named_lists:
                names = ", ".join(self.manifest.named_lists)
                hint = (
                    f"Its named lists are {names}." if names else f"Add [lists.{list_name}] to hmrec.toml, and build."
                )
                raise UsageError(f"This build has no list {list_name!r}. {hint}")
            self.manifest = read_manifest(self.directory, get_file_name(MANIFEST, list_name))
        plan_path = self.directory / get_file_name(PLAN, list_name)
        self._plan = read_versioned_json(plan_path) if self.target == BUILD else None
        self.databases = get_databases(self.directories, list_name)
        self.connection = open_databases(
            self.databases, parse_memory_size(self.manifest.settings.memory_limit or "4GB")
        )

    @cached_property
    def run(self) -> dict[str, Any]:
        """The contents of run.json, in the current format."""
        return self.manifest.to_dict()

    @cached_property
    def plan(self) -> dict[str, Any]:
        """The per-customer nodes as they were run, from which one customer's list is made again."""
        return migrate_plan(self.require_lists())

    def require_lists(self) -> dict[str, Any]:
        if self._plan is None:
            raise UsageError("A selection has no lists. Build without `select`, or open the last build's Result.")
        return self._plan

    def sql(self, query: str, params: Parameters = None) -> Relation:
        """Query the published tables, views and macros, which have the shop's own ids.

        `params` fills the query's `?` or `$name` placeholders, from a list or a dictionary.
        """
        with translate_errors("the query"):
            return self.connection.sql(query, params=params)

    def fetch_rows(self, query: str, params: Parameters = None) -> list[dict[str, Any]]:
        """Return the rows of `query` as dictionaries."""
        with translate_errors("the query"):
            return fetch_records(self.connection.execute(query, params))

    def has_model(self, name: str) -> bool:
        """Return True if the build has a view or a macro called `name`."""
        return name in self.view_names or name in fetch_values(run_query(self, "macro_names"))

    @cached_property
    def view_names(self) -> frozenset[str]:
        return frozenset(fetch_values(run_query(self, "view_names")))

    def close(self) -> None:
        self.connection.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()


def run_query(build: BuildReader, name: str, **parameters: object) -> Relation:
    """Run sql/queries/_`name`.sql, binding `parameters` to its $placeholders."""
    return build.sql((SQL_DIRECTORY / "queries" / f"_{name}.sql").read_text("utf-8"), parameters or None)


def call_macro(build: BuildReader, name: str, *arguments: object, **named_arguments: object) -> Relation:
    """Return the rows of the published table macro `name`."""
    named = [f"{key} := {quote_literal(value)}" for key, value in named_arguments.items()]
    return build.sql(f"from {name}({', '.join([*map(quote_literal, arguments), *named])})")


def fetch_values(relation: Relation) -> list[Any]:
    """Return the values of a one-column relation."""
    return [value for (value,) in relation.fetchall()]


def fetch_records(rows: Relation | duckdb.DuckDBPyConnection) -> list[dict[str, Any]]:
    names = [column[0] for column in rows.description]
    return [dict(zip(names, row, strict=True)) for row in rows.fetchall()]
