"""Expands a file, directory or glob to the data files that it stands for."""

import glob
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from hmrec.errors import DataError, UsageError
from hmrec.inputs.readers.text_files import DECOMPRESSION_ERRORS, open_bytes
from hmrec.schema import STATE_DIRECTORY

DATA_FILE = re.compile(
    r"\.(csv|tsv|tab|txt|psv|inter|item|user|jsonl|ndjson|json|parquet|parq|pq|xls[xmb]?|ods)"
    r"(\.(gz|zip|bz2|xz|zst))?$",
    re.IGNORECASE,
)
UNTYPED_FILE = re.compile(r"(^[^.]+|\.(dat|[^.]*\d[^.]*\d[^.]*|\d))(\.(gz|snappy))?$", re.IGNORECASE)
"""A name that tells no format, as Athena, Redshift and Firehose write them."""
NON_DATA_FILE = re.compile(
    r"^(readme|licen[cs]e|makefile|dockerfile|manifest)$"
    r"|\.(md|rst|pdf|html?|toml|ya?ml|ini|lock|sql|py|ipynb|sh|log|crc|metadata|png|jpe?g|gif|webp|svg)$",
    re.IGNORECASE,
)
TABLE_FORMATS = {"Delta Lake": "_delta_log/*", "Hudi": ".hoodie/*", "Iceberg": "metadata/*.metadata.json*"}
"""The formats whose directories keep deleted rows, each with a glob of its metadata files."""


def expand_source(source: str, output_directory: Path) -> tuple[list[Path], list[str]]:
    """Return the data files of `source` in name order, and the names of its other files.

    A directory or glob omits what a build has published.
    """
    pattern = os.path.expanduser(source)  # noqa: PTH111 (pathlib raises for an unknown user or a long name)
    if os.path.exists(pattern):  # noqa: PTH110
        matches = [Path(pattern).absolute()]
    else:
        globbed = (Path(match).absolute() for match in glob.glob(pattern, recursive=True))  # noqa: PTH207
        matches = [match for match in globbed if not _is_published(match, output_directory)]
    if not matches:
        raise UsageError(f"There is no file or directory {source}.")
    try:
        files = [file for match in matches for file in _list_files(match, output_directory)]
    except OSError as error:
        raise DataError(f"{error.filename} cannot be read: {error.strerror}.") from None
    # If nothing else is data, the files that the user named or matched are read whatever their extension.
    data_files = sorted(filter(is_data_file, files)) or sorted(match for match in matches if not match.is_dir())
    _check_files(data_files)
    return data_files, sorted(file.name for file in set(files) - set(data_files))


def create_table_format_error(location: str, format_name: str) -> DataError:
    return DataError(
        f"{location} is a table in {format_name} format, whose files still hold its deleted and replaced rows. "
        "Export the table's current rows as parquet, or pass them to hmrec.Project as an Arrow table."
    )


def may_be_data(name: str) -> bool:
    """Return True if a file of this name is read, or its content decides."""
    return bool(DATA_FILE.search(name) or (UNTYPED_FILE.search(name) and not NON_DATA_FILE.search(name)))


def is_data_file(file: Path) -> bool:
    """Return True if `file` has a data extension, or has none and starts like parquet, JSON or delimited text."""
    if DATA_FILE.search(file.name):
        return True
    if may_be_data(file.name) and file.is_file():
        with suppress(OSError, *DECOMPRESSION_ERRORS), open_bytes(file) as stream:
            return bool(re.match(rb"PAR1|(?!#!)[^\x00-\x08\n]*[,;\t|{]", stream.read(10_000)))
    return False


def _check_files(files: Sequence[Path]) -> None:
    for directory in {parent for file in files if "parquet" in file.name for parent in file.parents}:
        for format_name, metadata_glob in TABLE_FORMATS.items():
            if next(directory.glob(metadata_glob), None):
                raise create_table_format_error(str(directory), format_name)
    for file in files:
        if not file.is_file():
            raise UsageError(f"{file} is not a regular file. Save what it should hold to one.")
        if re.search("[\n\r\ud800-\udfff]", str(file)):
            raise UsageError(f"The path {str(file)!a} has a line break or is not UTF-8. Rename it.")


def _is_published(path: Path, output_directory: Path) -> bool:
    """Return True if `path` links into STATE_DIRECTORY or, in a copied build, has a file of its name there."""
    real_path = path.resolve()
    return STATE_DIRECTORY in real_path.parts or (
        real_path.parent == output_directory
        and any((output_directory / STATE_DIRECTORY).glob(f"*/{glob.escape(path.name)}"))
    )


def _list_files(path: Path, output_directory: Path, ancestors: tuple[Path, ...] = ()) -> Iterator[Path]:
    """Yield `path` or, for a directory, the files under it that may be input."""
    if not path.is_dir():
        yield path
        return
    ancestors = (*ancestors, path.resolve())
    for entry in path.iterdir():
        if entry.name.startswith((".", "_", "~$")):
            continue
        if entry.is_dir():
            is_ignored = entry.name == "images" or entry.resolve() in ancestors or (entry / "pyvenv.cfg").exists()
        else:
            is_ignored = bool(NON_DATA_FILE.search(entry.name))
        if not (is_ignored or _is_published(entry, output_directory)):
            yield from _list_files(entry, output_directory, ancestors)
