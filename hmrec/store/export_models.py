"""The models that an export reads, as the build stored them, and the customers whom it selects."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import duckdb
import jinja2

from hmrec.engine.quoting import Sql, parse_condition, quote_identifier
from hmrec.engine.session import Connection
from hmrec.engine.statements import render_statement
from hmrec.engine.templates import create_environment, render_sql
from hmrec.errors import UsageError
from hmrec.schema import SQL_DIRECTORY
from hmrec.store.build_reader import BuildReader, Relation


@dataclass(frozen=True)
class ExportModels:
    build: BuildReader
    connection: Connection
    shadowed: Collection[str] = ()
    """The models that a temporary table of `connection` replaces."""

    def render(self, statement: str, /, **variables: object) -> Sql:
        return render_statement(statement, ref=self._resolve_model, **variables)

    def query(self, statement: str, /, **variables: object) -> Relation:
        return self.connection.sql(self.render(statement, **variables))

    def fetch_value(self, statement: str, /, **variables: object) -> Any:
        return self.query(statement, **variables).fetchall()[0][0]

    def get_columns(self, model: str) -> list[str]:
        return self.query("rows.model", model=model).columns

    def select_customers(self, where: str | None) -> Sql:
        """Return the select of the rows of `export_customers` that meet the SQL condition `where`."""
        return self.render("customers.selected_customers", matching=where and self._select_matching(where))

    def require_holdout_macro(self) -> None:
        """Define `is_held_out` on the connection, if the build is older than that macro."""
        if not self.build.has_model("is_held_out"):
            macro = (SQL_DIRECTORY / "macros/is_held_out.sql").read_text("utf-8")
            self.connection.execute(macro.replace("create macro", "create or replace temp macro"))

    def _select_matching(self, where: str) -> Sql:
        checked = parse_condition(where, "where")
        file_columns = self.get_columns("customer_details")[1:]
        activity_columns = self.get_columns("customer_activity")[1:]
        is_shadowed = any(name.lower() in activity_columns and name.lower() in where.lower() for name in file_columns)
        for reads_details in (True,) if is_shadowed else (False, True):
            matching = self.render("customers.matching_customers", condition=checked, reads_details=reads_details)
            try:
                len(self.connection.sql(matching))  # a conversion fails only on the rows
            except duckdb.Error as error:
                problem = str(error).partition("\n")[0]
                continue
            if not reads_details or self._has_customers_file():
                return matching
            problem = "it names a column of the customers file."
        advice = "" if self._has_customers_file() else " This build has no customers file: see --customers."
        columns = ", ".join(["customer_id", *file_columns, *activity_columns])
        raise UsageError(f"where ({where}): {problem}\nThe customers' columns are {columns}.{advice}")

    def _has_customers_file(self) -> bool:
        return bool(self.query("rows.model", model="customer_details").limit(1).fetchall())

    def _resolve_model(self, name: str) -> Sql:
        """Return the stored model, or for a build that is older than the model, the built-in one as a subquery."""
        if name in self.shadowed:
            return quote_identifier(name)
        if self.build.has_model(name):
            return Sql(f"hmrec.coded.{quote_identifier(name)}")
        (path,) = SQL_DIRECTORY.rglob(f"{name}.sql")
        variables = {"ref": self._resolve_model, "k": self.build.manifest.settings.k}
        try:
            return Sql(f"(\n{render_sql(create_environment([path.parent]).get_template(path.name), variables)}\n)")
        except jinja2.UndefinedError:
            raise UsageError(f"This build is from an earlier hmrec, which stored no {name}. Build again.") from None
