"""The typed description of an input table, which every reader returns."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import duckdb

from hmrec.errors import DataError
from hmrec.inputs.readers.headers import is_secret

Head = tuple[tuple[str, ...], ...]
MAX_COLUMNS = 1000
MAX_LIST_COLUMNS = 16_384
"""A file of lists may have several columns for each slot."""
HEAD_ROWS = 20
SAMPLE_ROWS = 4000
RESERVED = ("_file", "_line", "_overflow", "_skipped", "_row", "_id", "file_index", "ordinality")
KINDS = re.compile(
    r"(?P<text>VARCHAR|BLOB)|(?P<instant>TIMESTAMP WITH TIME ZONE|TIMESTAMPTZ_NS)|(?P<time>DATE|TIMESTAMP\w*)"
    r"|(?P<fraction>FLOAT|DOUBLE|DECIMAL\([\d, ]+\))|(?P<integer>\w*INT(?:EGER)?)|(?P<other>.*)"
)
"""Each group matches the DuckDB types of one kind of column."""


@dataclass(frozen=True)
class InputFile:
    """A file, with what a reader needs to open it."""

    path: Path
    connection: duckdb.DuckDBPyConnection
    get_copy_path: Callable[[str | None], Path]
    """Returns the path in the cache for the copy of a sheet."""
    encoding: str | None
    """The encoding of text that is not Unicode."""
    configured_names: frozenset[str]
    """The normalized column names in the settings. They help to find the header, and are never secrets."""
    defers_validation: bool
    """Only sampled blocks of a large text file are checked."""

    def find_secrets(self, columns: Iterable[str]) -> set[str]:
        return {column for column in columns if is_secret(column, self.configured_names)}

    def make_head(self, rows: Iterable[Sequence[str]], columns: Sequence[str]) -> Head:
        """Return `rows` with long cells truncated. Secrets are blank, because the head is stored in the cache."""
        lengths = [0 if is_secret(column, self.configured_names) else 200 for column in columns[:MAX_COLUMNS]]
        return tuple(tuple(cell[:length] for cell, length in zip(row, lengths, strict=False)) for row in rows)


@dataclass(frozen=True)
class Layout:
    """The properties that files must share to be read by one call."""

    columns: tuple[str, ...] = ()
    types: tuple[str, ...] = ()
    """DuckDB's type of each column. Empty for text."""
    delimiter: str | None = None
    """None for parquet."""
    skip: int = 0
    """The lines before the first row, header included."""
    gzip: bool = False
    is_converted: bool = False
    """It is a parquet copy of text, which also has each row's `_line` and its `_overflow` past the last column."""
    is_validated: bool = True
    """False for large text of which only sampled blocks were checked. DuckDB reads it in strict mode."""
    is_hive: bool = False
    zone: str = "UTC"
    """The zone in which the file's writer saw its typed instants."""

    @property
    def is_text(self) -> bool:
        return not self.types

    def get_type(self, column: str) -> str:
        return self.types[self.columns.index(column)] if self.types and column in self.columns else "VARCHAR"

    def get_kind(self, column: str) -> str:
        """Return the group of KINDS that matches the type of `column`."""
        match = KINDS.fullmatch(self.get_type(column))
        return (match and match.lastgroup) or "other"


@dataclass(frozen=True)
class Table:
    """A file, or one sheet or table of it."""

    file: Path
    path: Path
    """What DuckDB reads: the file itself or its converted copy."""
    layout: Layout
    head: Head = ()
    """The first rows, as text."""
    sheet: str | None = None
    address: str = ""
    """The URL of a table that is not in a local file."""
    schema: str = ""
    """Of a database's table that its bare name does not find. The sheet begins with it."""
    encoding: str | None = None
    """None for UTF-8."""
    is_padded: bool = True
    """Whether values may have spaces around them."""
    is_delimited: bool = False
    has_header: bool = True
    """Without one, its columns are `column1` and so on."""
    is_visible: bool = True
    """False for a sheet that its workbook hides."""
    needs_full_read: bool = False
    """Parsing showed that `sample` does not represent all rows."""
    sample: Table | None = None
    """For a large table, runs of rows at evenly spaced offsets."""

    @property
    def columns(self) -> tuple[str, ...]:
        return self.layout.columns

    @property
    def location(self) -> str:
        return self.address or str(self.file)

    @property
    def label(self) -> str:
        return f"{self.location} ({self.sheet})" if self.sheet else self.location

    @property
    def root_path(self) -> Path:
        """The file or, for a part of a partitioned table, the table's directory."""
        if self.layout.is_hive or re.match(r"part-\d{5}|(part|data)[-_.]?\d.*\.parquet$", self.file.name):
            return next(parent for parent in self.file.parents if "=" not in parent.name)
        return self.file

    @property
    def title(self) -> str:
        """The lower-case name of its sheet, file or directory."""
        name = self.sheet or self.root_path.name.partition(".")[0]
        return (name.removeprefix(f"{self.schema}.") if self.schema else name).lower()

    def copy_names(self, original: Table) -> Table:
        """Return this table and its sample under the names of `original`."""
        names = {name: getattr(original, name) for name in ("file", "address", "sheet", "schema")}
        return replace(self, sample=self.sample and self.sample.copy_names(original), **names)

    def get_values(self, column: str) -> list[str]:
        """Return the non-empty values of `column` in the head."""
        index = self.columns.index(column)
        return [row[index].strip() for row in self.head if index < len(row) and row[index].strip()]


def make_column_names(header: Sequence[str], file: Path) -> tuple[str, ...]:
    """Return the header as distinct SQL names: a second `price` becomes `price (2)`."""
    check_width(header, file, MAX_LIST_COLUMNS)
    names, taken = [], set(RESERVED)
    for index, cell in enumerate(header, 1):
        name = stem = " ".join(cell.replace("\ufeff", "").split()) or f"column{index}"
        repeat = 1
        while name.lower() in taken:
            repeat += 1
            name = f"{stem} ({repeat})"
        taken.add(name.lower())
        names.append(name)
    return tuple(names)


def check_width(columns: Sequence[str], file: Path | str, max_count: int = MAX_COLUMNS) -> None:
    if len(columns) > max_count:
        raise DataError(
            f"{file} has {len(columns):,} columns, and the limit is {MAX_COLUMNS:,}. "
            "Export only the columns that you need."
        )


def format_names(names: Iterable[object], max_count: int = 40) -> str:
    """Return the first `max_count` names in quotes, for a message."""
    quoted = [f"'{str(name)[:200]}'" for name in names]
    return ", ".join(quoted[:max_count]) + (f" and {len(quoted) - max_count} more" if len(quoted) > max_count else "")
