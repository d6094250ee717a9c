"""Ad hoc queries written like models, with `ref()` and settings, run on the tables of a published database."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import batched
from typing import Any

import duckdb
import jinja2

from hmrec import schema
from hmrec.engine.error_translation import translate_errors
from hmrec.engine.graph import Ref, find_undeclared_codes
from hmrec.engine.models import parse_header
from hmrec.engine.nodes import select_table
from hmrec.engine.quoting import Sql, quote_identifier
from hmrec.engine.statements import render_statement
from hmrec.engine.templates import render_sql
from hmrec.errors import ModelError
from hmrec.store.build_reader import BuildReader, Parameters, Relation, fetch_values
from hmrec.store.code_columns import select_decoded
from hmrec.store.layout import BUILD
from hmrec.store.replay import replay_customers

REF_SCHEMA = "memory.refs"
"""Holds a table or view for each `ref()` of the query."""
ROW_INDEX = "_row_index"
CUSTOMERS_PER_REPLAY = 20_000
TEMPLATE_TAG = re.compile(r"""--.*|'[^']*'|"[^"]*"|(?P<tag>\{[{%])""")
"""Matches SQL comments and quoted text too, so that a brace inside them is not taken for a tag."""


class UndefinedVariableError(ModelError):
    """The query's template uses a variable that it was not given."""


@dataclass(frozen=True)
class QueryText:
    text: str
    origin: str
    """What an error calls the query: its file, if it has one."""

    @property
    def is_template(self) -> bool:
        return any(match["tag"] for match in TEMPLATE_TAG.finditer(self.text))


@dataclass(frozen=True)
class RenderedQuery:
    sql: str
    origin: str
    refs: tuple[Ref, ...]


def render_query(query: QueryText, environment: jinja2.Environment, variables: Mapping[str, Any]) -> RenderedQuery:
    """Render `query` with `variables`. Each `ref()` becomes a name in REF_SCHEMA."""
    if not query.is_template:
        return RenderedQuery(query.text, query.origin, ())
    refs: dict[Ref, None] = {}

    def add_ref(name: str, over: str | None = None) -> Sql:
        ref = Ref(name, None if over == schema.EVERYBODY else over)
        refs[ref] = None
        return Sql(f"{REF_SCHEMA}.{quote_identifier(ref.alias)}")

    try:
        sql = render_sql(environment.from_string(query.text), {**variables, "ref": add_ref})
    except jinja2.UndefinedError as error:
        raise UndefinedVariableError(f"{query.origin}: {error}") from None
    except jinja2.TemplateSyntaxError as error:
        raise ModelError(f"{query.origin}, line {error.lineno}: {error.message}") from None
    except (jinja2.TemplateError, TypeError, ValueError, ArithmeticError) as error:
        raise ModelError(f"{query.origin}: {error}") from None
    return RenderedQuery(str(sql), query.origin, tuple(refs))


def find_missing_refs(build: BuildReader, query: RenderedQuery) -> list[Ref]:
    """Return the refs of `query` that `build` neither stores nor can replay."""
    replayable = {node["name"] for node in build.plan["nodes"]}
    return [ref for ref in query.refs if ref.alias not in replayable and _find_table(build, ref.alias) is None]


def execute_query(build: BuildReader, query: RenderedQuery, params: Parameters = None) -> Relation:
    """Run `query` once, on all customers' rows. If it has refs, its integer codes are returned as the shop's ids."""
    if not query.refs:
        with translate_errors(query.origin):
            return build.connection.sql(query.sql, params=params)
    _create_ref_tables(build, [ref.alias for ref in query.refs])
    with translate_errors(query.origin, query.sql):
        rows = build.connection.sql(query.sql, params=params)
        if rows is None:
            return rows
        # The joins that look up the ids do not keep the order of the rows.
        indexed_rows = rows.project(f"*, row_number() over () as {ROW_INDEX}")
        decoded = select_decoded("temp.query_rows", indexed_rows, _find_declared_codes(build, query))
        with_ids = indexed_rows.query("query_rows", decoded)
        assert with_ids is not None
        return with_ids.order(ROW_INDEX).project(f"* exclude ({ROW_INDEX})")


def _find_declared_codes(build: BuildReader, query: RenderedQuery) -> set[str]:
    """Return the code columns of the query's header and of the models that it references."""
    declared = parse_header(query.sql, query.origin).get("codes")
    codes = set(find_undeclared_codes(query.sql) if declared is None else declared)
    names = {ref.alias for ref in query.refs}
    if build.target == BUILD:  # a selection has no plan, and stores every model that the query references
        codes.update(code for node in build.plan["nodes"] if node["name"] in names for code in node.get("codes", ()))
    for name in names:
        coded, decoded = _find_table(build, name), _find_table(build, name, "main")
        if coded is not None and decoded is not None:
            codes.update(set(coded.columns) - set(decoded.columns))
    return codes


def _find_table(build: BuildReader, name: str, schema_name: str = "coded") -> Relation | None:
    try:
        return build.connection.table(f"{next(iter(build.databases))}.{schema_name}.{quote_identifier(name)}")
    except duckdb.CatalogException:
        return None


def _create_ref_tables(build: BuildReader, names: list[str]) -> None:
    build.connection.execute(render_statement("nodes.create_schema", name=REF_SCHEMA))
    replayed_names = []
    for name in names:
        if (table := _find_table(build, name)) is None:
            replayed_names.append(name)
        else:
            view = f"{REF_SCHEMA}.{quote_identifier(name)}"
            build.connection.execute(
                render_statement("nodes.create", object_type="view", table=view, rows=table.sql_query())
            )
    if replayed_names and build.target == BUILD:
        _replay_for_everybody(build, replayed_names)


def _replay_for_everybody(build: BuildReader, names: list[str]) -> None:
    """Store the rows of the per-customer models `names` in REF_SCHEMA, computed in batches to bound memory."""
    last_name = [node["name"] for node in build.plan["nodes"] if node["name"] in names][-1]
    customers = fetch_values(build.connection.table(f"coded.{schema.EVERYBODY}").select("customer").order("customer"))
    for index, batch in enumerate(batched(customers, CUSTOMERS_PER_REPLAY, strict=False)):
        with replay_customers(build, batch, until=last_name) as cursor:
            for name in names:
                table = f"{REF_SCHEMA}.{quote_identifier(name)}"
                statement = "nodes.insert" if index else "nodes.create"
                with translate_errors(name):
                    cursor.execute(
                        render_statement(statement, object_type="table", table=table, rows=select_table(name))
                    )
