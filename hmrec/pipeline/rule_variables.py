"""Validation of the `rules` settings, and the values that the templates derive from them."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

import duckdb

from hmrec import schema
from hmrec.engine.external_dependencies import analyze_sql
from hmrec.engine.quoting import Query, Sql, parse_condition
from hmrec.engine.session import Connection
from hmrec.engine.statements import render_statement
from hmrec.engine.templates import create_environment, render_sql
from hmrec.errors import UsageError, suggest_match
from hmrec.inputs.inference.spec import InputSpec
from hmrec.settings import Rules, Settings

UNLIMITED_DAYS = 10**7
SINGLE_VALUED_COLUMNS = ("name", "product")
"""Catalogue columns in which a comma is part of the value, and no separator."""
DERIVED_COLUMNS = ("article", "article_id", "listed", "days_on_sale", "price")
"""The columns of the model `rule_columns` that do not come from the catalogue file."""


def derive_rule_variables(rules: Rules, input_spec: InputSpec) -> dict[str, Any]:
    """Return the entries that templates see under `rules` in addition to, or in place of, the settings.

    A condition that names `customer.COLUMN` is passed as `customer_where`, any other as `where`.
    The unused one of the two is `true`.
    """
    expressions = _parse_expressions(rules, input_spec)
    personal = {label: sql for label, sql in expressions.items() if _find_customer_columns([sql])}
    identifiers = {part for sql in personal.values() for path in _find_column_paths(sql) for part in path}
    article_columns = {column.lower(): column for column in (*DERIVED_COLUMNS, *input_spec.catalogue_columns)}

    def split_condition(label: str) -> dict[str, object]:
        sql = expressions.get(label, True)
        return {"where": True, "customer_where": sql} if label in personal else {"where": sql, "customer_where": True}

    has_classes = bool(personal or rules.within_bought)
    excludes_groups = bool(rules.bought_by and (rules.exclude_bought or rules.max_repeats == 0))
    return {
        **split_condition("rules.where"),
        "promote": [
            {"name": name, "count": promotion.slot_count, "ranks": sorted(promotion.ranks)}
            | split_condition(f"rules.promote.{name}.where")
            for name, promotion in rules.promote.items()
        ],
        "boost": expressions.get("rules.boost"),
        "caps": rules.caps,
        "exclude_bought_days": UNLIMITED_DAYS if rules.exclude_bought is True else int(rules.exclude_bought),
        "reads_price": any("price" in sql.user_text.lower() for sql in expressions.values()),
        "single_valued": SINGLE_VALUED_COLUMNS,
        "customer_columns": _find_customer_columns(personal.values()),
        "article_columns": [column for name, column in article_columns.items() if name in identifiers],
        "has_classes": has_classes,
        "excludes_groups": excludes_groups,
        "is_personal": has_classes or excludes_groups,
        "is_constrained": bool(has_classes or excludes_groups or rules.caps or rules.promote),
    }


def validate_rules(settings: Settings, input_spec: InputSpec) -> None:
    """Raise UsageError if a rule names an unknown catalogue column or a promotion's settings conflict."""
    rules = settings.rules
    named_columns = {f"rules.max_per.{column}": column for column in rules.max_per}
    for label, column in (("rules.within_bought", rules.within_bought), ("rules.bought_by", rules.bought_by)):
        if column:
            named_columns[label] = column
    for label, column in named_columns.items():
        if column.lower() not in map(str.lower, input_spec.catalogue_columns):
            problem = "each article has its own value" if column == "article_id" else "there is no such column"
            raise UsageError(
                f"{label}: {problem}.{suggest_match(column, input_spec.catalogue_columns)} {input_spec.known_columns}"
            )

    rank_counts = Counter(rank for promotion in rules.promote.values() for rank in promotion.ranks)
    for name, promotion in rules.promote.items():
        label = f"rules.promote.{name}"
        if not promotion.where:
            raise UsageError(f"{label} needs a condition: set {label}.where.")
        if promotion.slot_count < len(promotion.ranks):
            raise UsageError(f"{label}.count is {promotion.count}, but {label}.ranks has {len(promotion.ranks)} ranks.")
        for rank in promotion.ranks:
            if rank > settings.k:
                raise UsageError(f"{label}.ranks has the rank {rank}, but k is {settings.k}.")
            if rank_counts[rank] > 1:
                raise UsageError(f"{label}.ranks: the rank {rank} is given to more than one promoted slot.")


def bind_rule_expressions(rules: Rules, input_spec: InputSpec, connection: Connection) -> None:
    """Raise UsageError if a condition or rules.boost does not bind to the columns, before any file is read in full."""
    for label, sql in _parse_expressions(rules, input_spec).items():
        variables = {
            "input": input_spec.input,
            "roles": input_spec.columns,
            "customer_columns": (customer_columns := _find_customer_columns([sql])),
            "predicate": Sql(f"{sql} > 0.0") if label == "rules.boost" else sql,
        }
        template = create_environment([schema.SQL_DIRECTORY]).get_template("serving/_rule_binding.sql")
        with connection.cursor() as cursor:
            if customer_columns:
                _check_customer_columns(cursor, input_spec, label, customer_columns)
            try:
                cursor.execute(f"describe {render_sql(template, variables)}")
            except duckdb.Error as error:
                problem = str(error).partition("\n")[0]
                raise UsageError(f"{label} ({sql.user_text}): {problem}\n{input_spec.known_columns}") from None


def _check_customer_columns(cursor: Connection, input_spec: InputSpec, label: str, requested: list[str]) -> None:
    """Raise UsageError unless the setting `label` may name the `requested` columns of the customers file."""
    if label == "rules.boost":
        raise UsageError("rules.boost is a factor for each article, so it cannot name customer.COLUMN.")
    absent_roles = set(schema.CUSTOMER_ROLES) - set(input_spec.columns)
    file_columns = cursor.sql(str(input_spec.input["customers"])).columns
    columns = [name for name in file_columns if name[0] != "_" and name not in absent_roles]
    for column in requested:
        if not columns:
            raise UsageError(f"{label} names customer.{column}, but there is no customers file: see --customers.")
        if column not in map(str.lower, columns):
            raise UsageError(
                f"{label}: there is no column customer.{column}.{suggest_match(column, columns)} "
                f"The customers' columns are {', '.join(columns)}."
            )


def _parse_expressions(rules: Rules, input_spec: InputSpec) -> dict[str, Query]:
    """Return each SQL expression in `rules` by the name of its setting."""
    texts = {"rules.where": rules.where, "rules.boost": rules.boost}
    texts |= {f"rules.promote.{name}.where": promotion.where for name, promotion in rules.promote.items()}
    return {label: parse_condition(text, label, input_spec.known_columns) for label, text in texts.items() if text}


def _find_customer_columns(expressions: Iterable[Query]) -> list[str]:
    paths = [path for sql in expressions for path in _find_column_paths(sql)]
    return sorted({path[1] for path in paths if path[0] == "customer" and len(path) > 1})


def _find_column_paths(expression: Query) -> list[list[str]]:
    """Return the parts of each column reference in `expression`, in lower case."""
    return analyze_sql(render_statement("nodes.expression", expression=expression)).columns
