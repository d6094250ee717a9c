"""Renders SQL templates that are not models. A file may hold several, each after a line `-- name: NAME`."""

import re
from collections.abc import Callable
from functools import cache

import jinja2

from hmrec.engine.quoting import Query, Sql
from hmrec.engine.templates import create_environment, render_query
from hmrec.schema import SQL_DIRECTORY

STATEMENTS_DIRECTORY = SQL_DIRECTORY / "statements"
NAME_LINE = re.compile(r"^-- name: (\w+)\n(?:--.*\n)*", re.MULTILINE)


def render_statement(qualified_name: str, /, **variables: object) -> Sql:
    """Render FILE.NAME: the statement NAME of sql/statements/_FILE.sql."""
    return Sql(render_statement_query(qualified_name, **variables).text)


def render_statement_query(qualified_name: str, /, **variables: object) -> Query:
    """Render like `render_statement`, and keep the dependencies of each Query among `variables`."""
    file, name = qualified_name.split(".")
    return render_query(_create_environment().get_template(f"statements/_{file}.sql#{name}"), variables)


def render_template(path: str, /, **variables: object) -> Query:
    """Render the file `path` of sql/staging or, for FILE#NAME, its statement NAME."""
    return render_query(_create_environment().get_template(f"staging/{path}"), variables)


class _StatementLoader(jinja2.FileSystemLoader):
    def get_source(self, environment: jinja2.Environment, template: str) -> tuple[str, str, Callable[[], bool]]:
        file, _, name = template.partition("#")
        text, path, is_current = super().get_source(environment, file)
        parts = NAME_LINE.split(text)
        return dict(zip(["", *parts[1::2]], parts[::2], strict=True))[name], path, is_current


@cache
def _create_environment() -> jinja2.Environment:
    return create_environment([SQL_DIRECTORY]).overlay(loader=_StatementLoader(SQL_DIRECTORY), cache_size=-1)
