"""Runs the probes: queries that inspect the input before a build."""

from functools import cache
from pathlib import Path
from typing import Any

import duckdb

from hmrec.engine.cache import compute_code_digest, compute_digest
from hmrec.engine.statements import render_template
from hmrec.errors import DataError
from hmrec.schema import SQL_DIRECTORY


@cache
def digest_readers() -> str:
    """Return a digest of the readers, probes and macros, on which every cached table and probe result depends."""
    directories = ("staging/probes", "staging/readers", "staging/statements", "macros")
    paths = [Path(__file__).with_name("readers"), *(SQL_DIRECTORY / directory for directory in directories)]
    return compute_digest(list(map(compute_code_digest, paths)))


def run_probe(connection: duckdb.DuckDBPyConnection, name: str, label: str, **variables: Any) -> list[Any]:
    """Return the rows of `sql/staging/probes/_NAME.sql`. `label` names the files in an error."""
    try:
        return connection.sql(render_template(f"probes/_{name}.sql", **variables).text).fetchall()
    except (duckdb.InvalidInputException, duckdb.ConversionException, duckdb.IOException) as error:
        raise DataError(f"{label} cannot be read: {str(error).strip()[:600]}") from None
