"""Writes the lists, or any rows, to a file or a table."""

import logging
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path

from hmrec.engine.error_translation import translate_errors
from hmrec.engine.quoting import Sql
from hmrec.engine.session import Connection
from hmrec.engine.statements import render_statement
from hmrec.errors import UsageError
from hmrec.schema import RELATED
from hmrec.store.build_reader import BuildReader, Relation
from hmrec.store.destinations import Target, is_database, open_destination, remove_stale_holdout, write_table
from hmrec.store.export_files import gather_rows, use_time_zone, write_file
from hmrec.store.export_models import ExportModels
from hmrec.store.export_options import ExportOptions
from hmrec.store.export_rows import FORMAT_MODELS, HOLDOUT_COLUMN, select_columns, select_list_rows, split_codes
from hmrec.store.layout import format_search_path
from hmrec.store.output_guard import is_sent_location
from hmrec.urls import STDOUT, get_holdout_name

FORMATS = {
    "kaggle": ("kaggle", ["csv"]),
    "long": ("long", ["csv", "xlsx", "parquet", "json"]),
    "wide": ("wide", ["csv", "xlsx", "parquet", "json"]),
    "jsonl": ("jsonl", ["json"]),
    "xlsx": ("wide", ["xlsx"]),
    "parquet": ("long", ["parquet"]),
}
"""Each format's layout, and the file types that can hold it, the default first."""
SUFFIXES = {
    ".csv": ("long", "csv"),
    ".jsonl": ("jsonl", "json"),
    ".ndjson": ("jsonl", "json"),
    ".xlsx": ("xlsx", "xlsx"),
    ".parquet": ("parquet", "parquet"),
}
"""The default format and the file type of each suffix."""
TABLE = "table"
SUBMISSION_MODEL = FORMAT_MODELS["kaggle"]


@dataclass(frozen=True)
class ExportRequest:
    target: Target
    table: str | None
    format: str | None
    rows: Relation | None
    """The rows to write in place of the lists."""
    lists: str
    max_shrink: float | None
    options: ExportOptions

    @property
    def is_of_customers(self) -> bool:
        return self.rows is None and self.lists == "customers"

    @property
    def is_compressed(self) -> bool:
        return Path(self.target).suffix.lower() == ".gz"


def export(build: BuildReader, request: ExportRequest) -> None:
    layout, file_type = _choose_format(request)
    with translate_errors("the export"), _open_rows(build, request, layout, file_type) as parts:
        if request.table is None:
            _write_files(build, request, parts, file_type, is_kaggle=layout == "kaggle")
            return
        max_shrink = build.manifest.settings.audits.max_shrink if request.max_shrink is None else request.max_shrink
        with gather_rows(parts) as rows:
            write_table(request.target, request.table, rows, max_shrink)


def write_model_submission(cursor: Connection, path: Path, k: int) -> None:
    """Write a build's submission.csv from the model SUBMISSION_MODEL, which `cursor` has beside the code tables."""
    parts: Iterable[Relation] = [rows := cursor.table(SUBMISSION_MODEL)]
    if "customer" in rows.columns:
        parts = (
            cursor.sql(render_statement("rows.plain_range", rows=Sql(rows.sql_query()), first=first, last=last))
            for first, last in split_codes(len(cursor.table("customer_codes")), k)
        )
    write_file(parts, path, "csv", compress=False, is_kaggle=True)


def _choose_format(request: ExportRequest) -> tuple[str, str]:
    """Return the layout, and the file type or TABLE. Raise UsageError for options that do not go together."""
    format, is_table = request.format, is_database(request.target, request.table)
    if request.lists not in ("customers", *RELATED):
        raise UsageError(f"The lists to export are customers, {' or '.join(RELATED)}, not {request.lists!r}.")
    if not request.is_of_customers and replace(request.options, columns=()) != ExportOptions():
        raise UsageError("--with, --where, --holdout and --cold-start are for the customers' lists only.")
    if request.rows is None and request.lists in RELATED and format in ("kaggle", "wide"):
        raise UsageError(f"The lists of {request.lists} have one row for each slot. Leave out --format {format}.")
    if request.max_shrink is not None and not (is_table and 0 <= request.max_shrink <= 1):
        raise UsageError("--max-shrink is a share from 0 to 1, and goes with --table.")
    if is_table:
        if format not in (None, "long", "wide", "jsonl"):
            raise UsageError(f"A table's format is long, wide or jsonl, not {format!r}.")
        return format or "long", TABLE

    path = Path(request.target)
    name = Path(path.stem if request.is_compressed else path.name)
    default_format, file_type = SUFFIXES.get(name.suffix.lower(), ("long" if request.target == STDOUT else None, None))
    if request.is_of_customers and file_type == "csv" and name.name.startswith("submission"):
        default_format = "kaggle"
    if (format := format or default_format) is None or format not in FORMATS:
        raise UsageError(
            f"End the file's name in one of {', '.join(SUFFIXES)}, or name a format: {', '.join(FORMATS)}."
        )
    layout, file_types = FORMATS[format]
    if file_type is not None and file_type not in file_types:
        raise UsageError(f"The format {format} does not fit a file that ends in {name.suffix}.")
    file_type = file_type or file_types[0]
    if request.is_compressed and file_type in ("xlsx", "parquet"):
        raise UsageError(f"{file_type} is compressed already. Leave off the .gz.")
    return layout, file_type


@contextmanager
def _open_rows(build: BuildReader, request: ExportRequest, layout: str, file_type: str) -> Iterator[Iterator[Relation]]:
    """Yield the rows in at least one part, on a connection that writes instants in the shop's time zone."""
    with ExitStack() as stack:
        if request.rows is None:
            build.require_lists()
        if request.is_of_customers:
            cursor = stack.enter_context(build.connection.cursor())
            cursor.execute(format_search_path(build.databases))
            parts = select_list_rows(
                ExportModels(build, cursor),
                layout,
                request.options,
                is_typed=file_type != "csv",
                may_widen=request.format in (None, "parquet"),
                is_sent=isinstance(request.target, Path) and is_sent_location(build, request.target),
            )
            first = next(parts)
        else:
            from hmrec.store.replay import compute_related_lists

            rows = compute_related_lists(build, request.lists) if request.rows is None else request.rows
            first, parts = select_columns(rows, request.options.columns), iter(())
        stack.enter_context(use_time_zone(first, build.manifest.settings.timezone or "UTC"))
        yield chain([first], parts)


def _write_files(
    build: BuildReader, request: ExportRequest, parts: Iterable[Relation], file_type: str, *, is_kaggle: bool
) -> None:
    """Write the rows to the target, and those of a control group to NAME.holdout.EXT."""
    with ExitStack() as stack:
        groups = {False: parts}
        if request.options.holdout or (request.rows is not None and _has_holdout_column(request.rows)):
            rows = stack.enter_context(gather_rows(parts, "campaign_rows"))
            held_out, mailed = rows.filter(HOLDOUT_COLUMN), rows.filter(f"{HOLDOUT_COLUMN} is not true")
            groups = (
                {False: [mailed], True: [held_out]} if request.options.holdout or len(held_out) else {False: [rows]}
            )
        paths = {
            is_holdout: stack.enter_context(open_destination(build, request.target, is_holdout=is_holdout))
            for is_holdout in groups
        }
        for is_holdout, group in groups.items():
            write_file(group, paths[is_holdout], file_type, compress=request.is_compressed, is_kaggle=is_kaggle)
    if len(groups) == 1:
        remove_stale_holdout(build, request.target)
    else:
        name = get_holdout_name(str(request.target))
        logging.getLogger("hmrec").warning(f"The control group is in {name}. Keep it for `hmrec lift`.")


def _has_holdout_column(rows: Relation) -> bool:
    return (HOLDOUT_COLUMN, "boolean") in zip(rows.columns, (column_type.id for column_type in rows.types), strict=True)
