"""Finds what an export consists of: a file and the file of its control group, or tables of a database."""

import glob
import re
from collections.abc import Sequence
from pathlib import Path

from hmrec.connectors.buckets import Bucket
from hmrec.connectors.catalogs import DatabaseTable, Snapshot
from hmrec.connectors.postgres import open_postgres_snapshot
from hmrec.connectors.sqlite_files import is_sqlite, open_sqlite_snapshot
from hmrec.engine.cache import compute_digest
from hmrec.engine.external_dependencies import expand_path
from hmrec.engine.quoting import Query
from hmrec.errors import DataError, UsageError
from hmrec.inputs.readers.frames import stage_batches
from hmrec.inputs.readers.reader import Reader
from hmrec.inputs.readers.recommendations import ParsedLists, parse_lists, select_parsed_lists
from hmrec.inputs.readers.table import format_names
from hmrec.urls import POSTGRES, S3, get_holdout_name, get_scheme, remove_secrets

IGNORED_NAME = re.compile(r"(\.|~\$).*|.*-(wal|shm|journal)")
"""Hidden files, a spreadsheet's lock file and SQLite's journals."""
HOLDOUT_INFIX = ".holdout"


def select_export(location: str, reader: Reader, *, needs_articles: bool) -> Query:
    """Return the select of one export, with its control group.

    `location` is a file, an S3 object, or DATABASE#TABLE. A SQLite file with one table of lists needs no #TABLE.
    """
    if get_scheme(location) in POSTGRES:
        parsed = [_parse_postgres_table(location, reader, needs_articles=needs_articles)]
    else:
        path, table = (_download_pair(location, reader), None) if get_scheme(location) == S3 else _split_table(location)
        if is_sqlite(path):
            parsed = [_choose_table(path, _parse_sqlite_tables(path, table, reader, needs_articles=needs_articles))]
        else:
            parsed = list(_parse_file_pair(path, reader, needs_articles=needs_articles).values())
    return select_parsed_lists(parsed, needs_articles=needs_articles)


def select_sent_lists(patterns: Sequence[str], reader: Reader) -> Query:
    """Return one select of all the customers' lists that `patterns`, the setting rules.exclude_sent, match."""
    files: dict[Path, ParsedLists] = {}
    tables: list[ParsedLists] = []
    for path, table in find_sent_files(patterns):
        if is_sqlite(path):
            tables += _parse_sqlite_tables(path, table, reader, needs_articles=True)
        elif path not in files:
            files |= _parse_file_pair(path, reader, needs_articles=True)
    parsed = [lists for lists in (*files.values(), *tables) if not lists.is_listless]
    return select_parsed_lists(parsed, needs_articles=True)


def find_sent_files(patterns: Sequence[str]) -> list[tuple[Path, str | None]]:
    """Return each file that `patterns` match, with its #TABLE if any. A glob or a directory may match none."""
    files = []
    for pattern in patterns:
        path, table = _split_table(pattern)
        if not path.exists() and not glob.has_magic(pattern):
            raise UsageError(f"rules.exclude_sent: there is no file or directory {remove_secrets(pattern)}.")
        matches = expand_path(glob.escape(str(path)) if path.exists() else pattern)
        files += [(file, table) for file in matches if not IGNORED_NAME.fullmatch(file.name)]
    return list(dict.fromkeys(files))


def _split_table(location: str) -> tuple[Path, str | None]:
    """Split FILE#TABLE, if FILE is a SQLite database."""
    for separator in re.finditer("#", location):
        if is_sqlite(database := Path(location[: separator.start()]).expanduser()):
            return database, location[separator.end() :]
    return Path(location).expanduser(), None


def _parse_file_pair(path: Path, reader: Reader, *, needs_articles: bool) -> dict[Path, ParsedLists]:
    """Parse `path` and, if it is one of NAME.EXT and NAME.holdout.EXT, the other."""
    parsed = {path: parse_lists(path, reader, needs_articles=needs_articles)}
    other = path.with_name(_get_other_name(path.name))
    if (parsed[path].has_holdout or not parsed[path].columns) and other.is_file():
        parsed[other] = parse_lists(other, reader, needs_articles=needs_articles)
    return parsed


def _get_other_name(name: str) -> str:
    mailed_name = "".join(name.rsplit(HOLDOUT_INFIX, 1))
    return mailed_name if get_holdout_name(mailed_name) == name else get_holdout_name(name)


def _download_pair(address: str, reader: Reader) -> Path:
    """Mirror the object `address` and the other object of its pair, and return the copy of the first."""
    prefix, _, name = address.rpartition("/")
    bucket, pair = Bucket(prefix), [address, f"{prefix}/{_get_other_name(name)}"]
    addresses = [other for other in bucket.list_objects() if other in pair]
    if address not in addresses:
        raise UsageError(f"There is no object {address}.")
    files = bucket.mirror_objects(addresses, reader.cache.get_path(compute_digest(address), "bucket"))
    return next(file for file, origin in files.items() if origin == address)


def _parse_postgres_table(location: str, reader: Reader, *, needs_articles: bool) -> ParsedLists:
    address, separator, table = location.rpartition("#")
    if not separator or "@" in table:
        raise UsageError("Name the exported table after the address, as in postgresql://HOST/DATABASE#TABLE.")
    with open_postgres_snapshot(address) as snapshot:
        schema, _, name = table.rpartition(".")
        copy = _copy_table(snapshot, DatabaseTable(name, schema=schema), reader)
    return parse_lists(copy, reader, needs_articles=needs_articles, label=f"{remove_secrets(address)}#{table}")


def _parse_sqlite_tables(path: Path, table: str | None, reader: Reader, *, needs_articles: bool) -> list[ParsedLists]:
    """Parse `table`, or by default every table that hmrec exported to the database `path`."""
    with open_sqlite_snapshot(path) as snapshot:
        tables = [DatabaseTable(table)] if table else snapshot.list_tables(is_exported=True)
        copies = {entry.name: _copy_table(snapshot, entry, reader) for entry in tables}
    if not copies:
        raise DataError(f"{path} has no table that hmrec exported. Name one, as in {path}#TABLE.")
    return [
        parse_lists(copy, reader, needs_articles=needs_articles, label=f"{path}#{name}")
        for name, copy in copies.items()
    ]


def _copy_table(snapshot: Snapshot, table: DatabaseTable, reader: Reader) -> Path:
    return stage_batches(snapshot.read_batches(table.select_rows()), reader.cache, "lists")


def _choose_table(path: Path, tables: list[ParsedLists]) -> ParsedLists:
    candidates = [table for table in tables if table.cached_path] or tables[:1]
    if len(candidates) > 1:
        labels = format_names(table.label for table in candidates)
        raise UsageError(f"{path} has several tables of lists. Name one of {labels}.")
    return candidates[0]
