"""The setting `query`: the log as a select, run by the source's database or else by DuckDB."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import duckdb

from hmrec.engine.error_translation import translate_errors
from hmrec.engine.quoting import Query, is_safe_to_parenthesize
from hmrec.engine.statements import render_template
from hmrec.errors import UsageError
from hmrec.inputs.readers.columnar import is_duckdb, prepare_for_parquet
from hmrec.inputs.readers.file_groups import group_tables, render_cast, union_all
from hmrec.inputs.readers.frames import BATCH_ROWS
from hmrec.inputs.readers.reader import Reader
from hmrec.inputs.readers.sources import Location, Sources
from hmrec.inputs.readers.table import Table


def run_log_query(query: str, locations: Sequence[Location], tables: Sequence[Table], sources: Sources) -> Table:
    query = query.strip().rstrip(";")
    if not is_safe_to_parenthesize(query):
        raise UsageError("The setting query must be one select, with no ';' in it and no unmatched bracket.")
    databases = [database for location in locations if (database := sources.open_database(location))]
    if databases and len(locations) > 1:
        raise UsageError("A database runs the query, so it must be the only source. Name others with --articles.")
    batches = databases[0].read_batches(query) if databases else _run_query(query, locations, tables, sources.reader)
    log = sources.store_batches(batches)
    return log.copy_names(replace(log, address="the query"))


def _run_query(query: str, files: Sequence[Location], tables: Sequence[Table], reader: Reader) -> Iterator[Any]:
    """Yield the result as Arrow batches. orders_1.csv is in the view `orders_1` and, with its series, in `orders`."""
    import pyarrow as pa

    databases = {f"source_{index}": str(file) for index, file in enumerate(files) if is_duckdb(Path(file))}
    views = defaultdict(list)
    for table in (table for table in tables if str(table.file) not in databases.values()):
        title = table.file.suffixes[0][1:] if table.file.parent == reader.cache.directory else table.title  # a frame
        for name in {title, re.sub(r"[\W\d_]+$", "", title)} - {""}:
            views[name].append(_select_rows(table))

    def run_statement(statement: str, **variables: object) -> duckdb.DuckDBPyRelation:
        sql = render_template(f"statements/_query.sql#{statement}", databases=databases, **variables)
        return reader.connection.sql(sql.text)

    with translate_errors("the setting query"):
        for alias, path in databases.items():
            run_statement("attach", alias=alias, path=path)
        for name, selects in views.items():
            run_statement("create_view", name=name, rows=union_all(selects))
        run_statement("begin")
        batches = prepare_for_parquet(run_statement("rows", query=query)).to_arrow_reader(BATCH_ROWS)
        yield pa.RecordBatch.from_pylist([], batches.schema)
        try:
            yield from batches
        except OSError as error:  # Arrow wraps DuckDB's errors in OSError
            raise duckdb.Error(str(error)) from None
        run_statement("end", views=views)


def _select_rows(table: Table) -> Query:
    """Return a select of `table` in which text stays text, so that no id loses a zero."""
    (group,) = group_tables([(table, {})])
    columns = {
        name: group.cast_to_text(name) if table.layout.get_kind(name) == "text" else render_cast("unchanged", name)
        for name in table.columns
    }
    return render_template(
        "statements/_query.sql#well_formed_rows", rows=group.select_columns(columns), label=table.label
    )
