"""Opens any input file as tables. The format is recognised by content, and the result is cached per file state."""

import re
from collections.abc import Callable, Iterable
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import duckdb
import msgspec

from hmrec.engine.cache import Cache, compute_digest
from hmrec.engine.files import get_file_state
from hmrec.engine.quoting import Query
from hmrec.errors import DataError
from hmrec.inputs import probes
from hmrec.inputs.readers.columnar import add_sample, is_duckdb, open_duckdb, open_parquet
from hmrec.inputs.readers.delimited import open_delimited
from hmrec.inputs.readers.json_lines import open_json
from hmrec.inputs.readers.monitor import FileMonitor, check_unchanged
from hmrec.inputs.readers.table import InputFile, Table
from hmrec.inputs.readers.text_files import DECOMPRESSION_ERRORS, open_bytes
from hmrec.inputs.readers.workbooks import open_workbook

JSON_SUFFIXES = {".jsonl", ".ndjson", ".json"}
WEB_PAGE = re.compile(rb"(?i)\W*<(!doctype|!--|\?xml|(html|head|body|table|meta|div|script)[\s>])")
UNSUPPORTED_FORMATS = {
    b"BZh9": "a bzip2 archive",
    b"\xfd7zXZ": "an xz archive",
    b"\x28\xb5\x2f\xfd": "a zstd archive",
    b"7z\xbc\xaf": "a 7-Zip archive",
    b"%PDF": "a PDF document",
    b"SQLite format": "an SQLite database",
    b"ARROW1": "an Arrow file",
}


@dataclass(frozen=True)
class Reader:
    connection: duckdb.DuckDBPyConnection
    cache: Cache
    encoding: str | None = None
    configured_names: frozenset[str] = frozenset()
    report: Callable[[], None] = lambda: None
    """Called during long work, which it may stop."""
    monitor: FileMonitor | None = None
    """With one, a large text file is opened from sampled blocks and validated as it is parsed."""

    def compute_cache_key(self, files: Iterable[Path], *arguments: object) -> str:
        states = [(file, get_file_state(file)) for file in files]
        return compute_digest(probes.digest_readers(), self.cache.directory, arguments, states)

    def run_probe(self, name: str, label: str, **variables: Any) -> list[Any]:
        """Return the rows of the probe `name` as JSON values, cached until `variables` or their files change."""
        files = [file for value in variables.values() if isinstance(value, Query) for file in value.files]
        key = self.compute_cache_key(files, name, variables)
        return list(self.cache.get_or_compute(key, lambda: probes.run_probe(self.connection, name, label, **variables)))

    def read_tables(self, path: Path) -> list[Table]:
        """Return the tables of `path`: several for a workbook or database, none for an empty file."""
        state = get_file_state(path)
        needs_full_read = self.monitor is not None and self.monitor.needs_full_read(path)
        defers_validation = self.monitor is not None and not needs_full_read
        files = [path, path.with_name(f"{path.name}.wal")]
        key = self.compute_cache_key(files, self.encoding, sorted(self.configured_names), defers_validation)

        def get_copy_path(sheet: str | None) -> Path:
            return self.cache.get_path(key, f"{compute_digest(sheet)}.parquet")

        file = InputFile(path, self.connection, get_copy_path, self.encoding, self.configured_names, defers_validation)
        try:
            stored = self.cache.get_or_compute(key, lambda: list(map(asdict, _open_file(file))))
        finally:
            check_unchanged(path, state)
        tables = msgspec.convert(stored, list[Table], dec_hook=lambda _, text: Path(text))
        if self.monitor:
            self.monitor.watch_tables(tables, state)
        return [replace(table, needs_full_read=needs_full_read) for table in tables]


def _open_file(file: InputFile) -> list[Table]:
    try:
        return [add_sample(table, file) for table in _choose_opener(file.path)(file)]
    except UnicodeError as error:
        problem = f"is not all in one encoding ({error}). Save it as UTF-8, or name it, as in --set encoding=cp1250"
        if getattr(error, "reason", "") in ("unexpected end of data", "truncated data"):
            problem = "is cut short: it ends inside a character. Export or download it again"
    except DECOMPRESSION_ERRORS as error:
        problem = f"is a damaged gzip file ({error}). Export or copy it again"
    except (FileNotFoundError, PermissionError, IsADirectoryError) as error:
        raise DataError(f"{error.filename} cannot be read: {error.strerror}.") from None
    raise DataError(f"{file.path} {problem}.")


def _choose_opener(path: Path) -> Callable[[InputFile], list[Table]]:
    with open_bytes(path) as stream:
        start = stream.read(1000)
    for magic, format_name in UNSUPPORTED_FORMATS.items():
        if start.startswith(magic):
            raise DataError(f"{path} is {format_name}. Unpack it, or export it as CSV or parquet.")
    if WEB_PAGE.match(start):
        raise DataError(
            f"{path} is a web page or XML, not a table. If it is a page that asks you to log in, download the "
            "export again; if it shows your rows, open it in a spreadsheet and save it as CSV."
        )
    if start.startswith(b"PAR1"):
        return open_parquet
    if is_duckdb(path):
        return open_duckdb
    if start.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        return open_workbook
    is_json = JSON_SUFFIXES & set(map(str.lower, path.suffixes)) or re.match(rb'\W{0,5}\{\s*"', start)
    return open_json if is_json else open_delimited
