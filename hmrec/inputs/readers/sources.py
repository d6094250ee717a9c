"""Resolves a source to its tables, whether it is in files, in a bucket or in a database."""

import fnmatch
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any

from hmrec.connectors.buckets import Bucket, includes_object
from hmrec.connectors.catalogs import DatabaseTable, Snapshot
from hmrec.connectors.postgres import open_postgres_snapshot
from hmrec.connectors.sqlite_files import is_sqlite, open_sqlite_snapshot
from hmrec.engine.cache import compute_digest
from hmrec.errors import DataError, UsageError
from hmrec.inputs.readers import paths
from hmrec.inputs.readers.frames import stage_batches
from hmrec.inputs.readers.headers import is_secret
from hmrec.inputs.readers.reader import Reader
from hmrec.inputs.readers.table import Layout, Table, format_names, make_column_names
from hmrec.urls import POSTGRES, S3, get_scheme, remove_secrets

Location = Path | str
"""A file, or the URL of a database."""


class Sources(ExitStack):
    """A database's tables have only their columns until they are loaded, so that only those in use are read."""

    def __init__(self, reader: Reader, output_directory: Path) -> None:
        super().__init__()
        self.reader, self._output_directory = reader, output_directory
        self.notices: list[str] = []
        self._databases: dict[Location, Snapshot] = {}
        self._unloaded: dict[str, tuple[Snapshot, DatabaseTable]] = {}
        self._urls: dict[Path, str] = {}

    def __exit__(self, *details: Any) -> None:
        super().__exit__(*details)
        if isinstance(error := details[1], DataError):
            error.args = (self.restore_urls(str(error)),)

    def restore_urls(self, message: str) -> str:
        """Return `message` with each S3 object's URL in place of the path of its local copy."""
        for file, url in self._urls.items():
            message = message.replace(str(file), url)
        return message

    def list_locations(self, source: str) -> list[Location]:
        """Return the data files of `source`, or its URL if it is a database server."""
        scheme = get_scheme(source)
        if scheme in POSTGRES:
            return [source]
        if scheme not in (None, S3):
            raise UsageError(f"hmrec reads files, postgresql:// and s3://, not {scheme}://.")
        if scheme:
            data_files, skipped = self._mirror_objects(source)
        else:
            data_files, skipped = paths.expand_source(source, self._output_directory)
        if not data_files:
            raise DataError(f"{source} holds no CSV, parquet, JSON Lines or spreadsheet file.")
        if skipped := [name for name in skipped if not paths.NON_DATA_FILE.search(name)]:
            self.notices.append(
                f"Not read from {source}, because of an unknown extension: {format_names(skipped, 10)}. "
                "To read such a file, name it as a source."
            )
        return [*data_files]

    def get_display_path(self, file: Path) -> Path:
        return Path(self._urls.get(file, file))

    def open_database(self, location: Location) -> Snapshot | None:
        """Return the open snapshot of a PostgreSQL or SQLite database, or None for any other file."""
        if location not in self._databases:
            if isinstance(location, str):
                self._databases[location] = self.enter_context(open_postgres_snapshot(location))
            elif is_sqlite(location):
                self._databases[location] = self.enter_context(open_sqlite_snapshot(location, self.reader.encoding))
        return self._databases.get(location)

    def open_tables(self, location: Location) -> list[Table]:
        if isinstance(location, str):
            file, address = Path(remove_secrets(location)), remove_secrets(location)
        else:
            file, address = location, self._urls.get(location, "")
        names = Table(file, self.reader.cache.directory, Layout(), address=address)
        if (database := self.open_database(location)) is None:
            return [table.copy_names(replace(names, sheet=table.sheet)) for table in self.reader.read_tables(file)]
        tables = []
        for entry in database.list_tables():
            layout = Layout(make_column_names(entry.columns, file))
            tables.append(replace(names, layout=layout, sheet=entry.full_name, schema=entry.schema))
            self._unloaded[tables[-1].label] = database, entry
        if not tables:
            raise DataError(f"{address or file} has no table that can be read.")
        return tables

    def load_table(self, table: Table) -> Table:
        """Return `table` with its rows. A database is read in each run, and unchanged rows give the same copy."""
        if table.label not in self._unloaded:
            return table
        database, database_table = self._unloaded[table.label]
        columns = [column for column in database_table.columns if not is_secret(column, self.reader.configured_names)]
        return self.store_batches(database.read_batches(database_table.select_rows(columns))).copy_names(table)

    def store_batches(self, batches: Iterator[Any]) -> Table:
        """Return a table of Arrow `batches`, without their secret columns."""

        def drop_secrets() -> Iterator[Any]:
            for batch in batches:
                self.reader.report()
                names = enumerate(batch.schema.names)
                yield batch.select(
                    [index for index, name in names if not is_secret(name, self.reader.configured_names)]
                )

        (table,) = self.reader.read_tables(stage_batches(drop_secrets(), self.reader.cache, "rows"))
        return table

    def _mirror_objects(self, source: str) -> tuple[list[Path], list[str]]:
        """Return the local copies of the data files under `source`, and the names of the other objects."""
        bucket = Bucket(source)
        all_urls = bucket.list_all_objects()
        urls = [url for url in all_urls if includes_object(source, url)]
        for format_name, metadata_glob in paths.TABLE_FORMATS.items():
            for metadata_url in fnmatch.filter(all_urls, f"*/{metadata_glob}"):
                table_url = metadata_url.rpartition(f"/{metadata_glob.partition('/')[0]}/")[0]
                if any(url.startswith(f"{table_url}/") for url in urls):
                    raise paths.create_table_format_error(table_url, format_name)
        names = {url: url.rpartition("/")[2] for url in urls}
        candidates = [url for url in urls if url == source or paths.may_be_data(names[url])]
        files = bucket.mirror_objects(candidates, self.reader.cache.get_path(compute_digest(source), "bucket"))
        self._urls |= files
        data_files = {url: file for file, url in files.items() if url == source or paths.is_data_file(file)}
        return [*data_files.values()], [names[url] for url in urls if url not in data_files]
