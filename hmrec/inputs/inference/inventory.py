"""Lists the tables that the settings point to, and accounts for those that stay unused."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from hmrec.errors import DataError, UsageError
from hmrec.inputs.column_aliases import CATALOGUE_NAME, CUSTOMERS_NAME
from hmrec.inputs.inference.log_query import run_log_query
from hmrec.inputs.inference.series import Series, group_series, have_similar_paths
from hmrec.inputs.readers.columnar import is_duckdb
from hmrec.inputs.readers.sources import Location, Sources
from hmrec.inputs.readers.table import Table, format_names
from hmrec.settings import Input
from hmrec.urls import get_scheme, remove_secrets

OTHER_ALPHABET = re.compile("[À-ÖØ-öø-ÿ]{5,}")
"""Cyrillic, Greek, Hebrew or Arabic read as Windows-1252. No Western word has five accented letters in a row."""


@dataclass(frozen=True)
class Inventory:
    settings: Input
    tables: list[Table]
    """Every table of the source, in name order."""
    series: list[Series]
    """Those that are to be classified."""
    given: dict[str, Series]
    """The tables that the settings `query`, `articles` and `customers` give, by the keys of the setting `tables`."""
    errors: dict[Path, DataError]
    """The files that cannot be read and may be no input, such as notes and archives."""

    def find_pinned(self, kind: str) -> list[Series] | None:
        """Return the series that the settings name as `kind`, or None if they name none that the source has."""
        if kind == "log" and self.settings.table:
            return [series for series in self.series if _has_sheet_name(series.table, self.settings.table)]
        if (name := self.settings.tables.get(kind)) == "" and kind != "log":
            return []
        return [series for series in self.series if name is not None and series.has_name(name)] or None

    def report_usage(self, used: Sequence[Series]) -> Iterator[str]:
        """Yield notices of the tables that are not in `used`, of absent pinned tables, and of detected encodings."""
        used_tables = {table.label: table for series in used for table in series.tables}
        if not self.settings.query:
            yield from self._report_unused(used_tables)
        for kind, name in self.settings.tables.items():
            if name and kind not in self.given and self.find_pinned(kind) is None:
                yield f"The source has no table {name!r}, which tables.{kind} names. The setting is ignored."
        decoded = (
            [] if self.settings.encoding else [table for table in used_tables.values() if table.encoding == "cp1252"]
        )
        for table in decoded:
            if word := OTHER_ALPHABET.search(" ".join(cell for row in table.head for cell in row)):
                raise DataError(
                    f"{table.label} is neither UTF-8 nor Windows-1252, in which it has the word {word[0]!r}. "
                    "Name its encoding, as in --set encoding=cp1251."
                )
        if decoded:
            yield (
                f"{decoded[-1].label} is not UTF-8 and was read as cp1252. If letters look wrong, name its encoding, "
                "as in --set encoding=cp1250."
            )

    def _report_unused(self, used_tables: dict[str, Table]) -> Iterator[str]:
        """Yield the notices. Raise the error of a file that belongs to a used series."""
        for file, error in self.errors.items():
            if any(have_similar_paths(file, table.file) for table in used_tables.values()):
                raise error
            yield f"Not used: {error}"
        for series in self.series:
            if series.table.label not in used_tables and (reason := series.rejections.get("join")):
                yield f"{series.table.label} is not joined to the log. {reason}"
        if unused := [table for series in self.series for table in series.tables if table.label not in used_tables]:
            yield f"Not used: {format_names(((table.address and table.sheet) or table.label for table in unused), 10)}."


def list_tables(settings: Input, sources: Sources) -> Inventory:
    if not settings.source:
        raise UsageError("Name the purchase log: a file, a glob or a directory, as in `hmrec build orders.csv`.")
    locations = _list_locations(settings.source, sources)
    tables, errors = _open_locations(locations, sources)
    options = {"articles": (settings.articles, CATALOGUE_NAME), "customers": (settings.customers, CUSTOMERS_NAME)}
    given = {
        kind: Series(_open_dimension(source, tables, sources, pattern), settings, sources)
        for kind, (source, pattern) in options.items()
        if source
    }
    given_ids = {_identify_table(table) for series in given.values() for table in series.tables}
    others = [table for table in tables if _identify_table(table) not in given_ids] or tables
    others = _filter_schema(others, settings.table)
    if settings.query:
        for file, error in errors.items():  # a DuckDB file seems empty if none of its columns is known
            if not is_duckdb(file) and (not tables or any(have_similar_paths(file, table.file) for table in tables)):
                raise error
        given["log"] = Series([run_log_query(settings.query, locations, tables, sources)], settings, sources)
    elif not others:
        raise next(iter(errors.values()), None) or DataError(
            f"{tables[0].location} has no table on the search path. Name the log's with --set table=SCHEMA.NAME. "
            f"There are: {format_names(table.sheet for table in tables)}."
        )
    chosen = [table for table in others if settings.table and _has_sheet_name(table, settings.table)]
    if settings.table and not (chosen or settings.query):
        sheets = format_names(table.sheet for table in others if table.sheet)
        raise DataError(f"There is no table or sheet {settings.table!r}. There are: {sheets or 'none'}.")
    rest = [table for table in others if table not in chosen]
    rest = [table for table in rest if not _is_export(table)] or ([] if chosen or settings.query else rest)
    series = [*group_series(chosen, settings, sources), *group_series(rest, settings, sources)]
    return Inventory(settings, tables, series, given, errors)


def _list_locations(source: Sequence[str], sources: Sources) -> list[Location]:
    """Return each file and database of `source` once, in name order."""
    locations = [location for entry in source for location in sources.list_locations(entry)]
    files = {location.resolve(): location for location in locations if isinstance(location, Path)}
    urls = {location for location in locations if isinstance(location, str)}
    return [*sorted(files.values(), key=sources.get_display_path), *sorted(urls)]


def _open_locations(locations: list[Location], sources: Sources) -> tuple[list[Table], dict[Path, DataError]]:
    tables, errors = [], {}
    for location in locations:
        if isinstance(location, str):
            tables += sources.open_tables(location)
        elif len(locations) == 1 or location.stem.lower() not in ("readme", "license", "licence"):
            try:
                tables += (file_tables := sources.open_tables(location))
                if not file_tables:
                    errors[location] = _create_empty_error(location)
            except DataError as error:
                if location.suffix.lower() not in (".txt", ".json", ".zip"):
                    raise
                errors[location] = error
    if not tables and not errors:
        raise _create_empty_error(locations[0])
    return tables, errors


def _open_dimension(
    source: str, sibling_tables: list[Table], sources: Sources, pattern: re.Pattern[str]
) -> list[Table]:
    """Open a file or URL, or find a sheet among `sibling_tables`: hmrec.toml turns a sheet's name into a path."""
    sheets = [table for table in sibling_tables if _has_sheet_name(table, Path(source).name)]
    if sheets and not (get_scheme(source) or os.path.exists(source)):  # noqa: PTH110 (never raises)
        return sheets[:1]
    tables = _filter_schema(
        [table for location in sources.list_locations(source) for table in sources.open_tables(location)], None
    )
    if not tables:
        raise _create_empty_error(remove_secrets(source))
    if tables[0].sheet:
        return [next((table for table in tables if pattern.search(table.title)), tables[0])]
    for table in tables:
        if set(table.columns) != set(tables[0].columns):
            raise DataError(f"{tables[0].label} and {table.label} have different columns. Name only one of them.")
    return tables


def _filter_schema(tables: list[Table], log_name: str | None) -> list[Table]:
    """Return the tables in the schema of the table `log_name`, or without one those on the search path."""
    schema = next((table.schema for table in tables if log_name and _has_sheet_name(table, log_name)), None)
    return tables if log_name and schema is None else [table for table in tables if table.schema == (schema or "")]


def _has_sheet_name(table: Table, name: str) -> bool:
    return table.sheet is not None and table.sheet.casefold() == name.casefold()


def _identify_table(table: Table) -> tuple[object, str | None]:
    return table.address or table.file.resolve(), table.sheet


def _is_export(table: Table) -> bool:
    """Return True if `table` has the columns of hmrec's lists for customers or for articles."""
    columns = set(table.columns)
    has_lists = {"rank", "score"} <= columns or bool({"article_id_1", "recommendations"} & columns)
    is_related = bool({"related_id", "related_id_1"} & columns) and "customer_id" not in columns
    return (has_lists and "customer_id" in columns) or (is_related and (has_lists or "article_id" in columns))


def _create_empty_error(source: Path | str) -> DataError:
    return DataError(f"{source} is empty: it has no header and no rows. Export it again.")
