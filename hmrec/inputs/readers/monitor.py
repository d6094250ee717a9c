"""Watches the files that DuckDB reads in place: whether one changes, and whether an unvalidated one is irregular."""

from collections.abc import Callable, Iterable
from pathlib import Path

from hmrec.engine.cache import Cache, compute_digest
from hmrec.engine.files import get_file_state
from hmrec.errors import DataError, HmrecError
from hmrec.inputs.readers.csv_scan import scan_file
from hmrec.inputs.readers.table import Table

FileState = list[int] | None


def check_unchanged(file: Path, state: FileState) -> None:
    if get_file_state(file) != state:
        raise DataError(f"{file} changed while it was being read. Run the command again when the export has finished.")


class FileMonitor:
    """A large text file is validated by parsing it, and is scanned in full only if that shows an anomaly."""

    def __init__(self, cache: Cache) -> None:
        self._cache = cache
        self._states: dict[Path, FileState] = {}
        self._unvalidated: dict[Path, Table] = {}

    def watch_tables(self, tables: Iterable[Table], state: FileState) -> None:
        """Record the tables that are read in place, with their file's `state` before it was opened."""
        for table in tables:
            if table.path == table.file:
                self._states.setdefault(table.file, state)
            if not table.layout.is_validated:
                self._unvalidated[table.file] = table

    @property
    def has_unvalidated_files(self) -> bool:
        return bool(self._unvalidated)

    def check_unchanged(self) -> None:
        for file, state in self._states.items():
            check_unchanged(file, state)

    def needs_full_read(self, file: Path) -> bool:
        """Return True if this or an earlier run found that sampled blocks do not represent `file`."""
        return self._get_marker(file).exists()

    def validate(self, *, forces_full_read: bool = False) -> bool:
        """Scan the unvalidated files, and return True if any of them must be opened again."""
        tables, self._unvalidated = self._unvalidated.values(), {}
        misread = [table for table in tables if forces_full_read or not self._matches_sample(table)]
        for table in misread:
            self._get_marker(table.file).touch()
        return bool(misread)

    def retry_if_irregular[T](self, read: Callable[[], T], retry: Callable[[], T]) -> T:
        """Return `read()` or, if it fails while a file is irregular, `retry()`."""
        try:
            return read()
        except HmrecError as error:
            self.check_unchanged()
            if not self.validate(forces_full_read="CSV" in str(error)):
                raise
        return retry()

    def _matches_sample(self, table: Table) -> bool:
        def compare_scan() -> bool:
            scan = scan_file(table.file, table.layout.delimiter or "")
            return scan is not None and scan.is_padded <= table.is_padded

        key = compute_digest("scan", table.file, self._states[table.file])
        return bool(self._cache.get_or_compute(key, compare_scan))

    def _get_marker(self, file: Path) -> Path:
        return self._cache.get_path(compute_digest("full read", file, get_file_state(file)), "marker")
