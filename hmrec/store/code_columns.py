"""Selects that replace integer codes by the shop's ids."""

from collections.abc import Collection, Mapping

import duckdb

from hmrec.engine.statements import render_statement
from hmrec.schema import COLD_START

KEY_COLUMNS = ("customer", "article")
"""These hold codes in every model. A model declares any other under `-- codes:`."""


def find_code_columns(relation: duckdb.DuckDBPyRelation, declared: Collection[str]) -> dict[str, str]:
    """Return the code columns of `relation`, each with its kind: `customer` or `article`."""
    return {
        column: "customer" if column.endswith("customer") else "article"
        for column, column_type in zip(relation.columns, relation.types, strict=True)
        if column in (*KEY_COLUMNS, *declared) and column_type.id.endswith(("int", "integer"))
    }


def select_with_ids(table: str, columns: list[str], code_columns: Mapping[str, str]) -> str:
    """Return a select of `table` in which each of `code_columns` becomes `NAME_id`.

    A guest's id is null, and the cold-start list is left out.
    """
    id_columns = {f"{column}_id" for column in code_columns}
    expressions = [
        render_statement("database.id_column", column=column, kind=code_columns[column])
        if column in code_columns
        else render_statement("database.plain_column", column=column)
        for column in columns
        if column in code_columns or column not in id_columns
    ]
    select_list = ", ".join(expressions)
    return render_statement(
        "database.decoded", table=table, select_list=select_list, code_columns=code_columns, cold_start=COLD_START
    )


def select_decoded(table: str, relation: duckdb.DuckDBPyRelation, declared: Collection[str]) -> str:
    """Return a select of `table`, which has the columns of `relation`, with ids for its code columns."""
    return select_with_ids(table, relation.columns, find_code_columns(relation, declared))
