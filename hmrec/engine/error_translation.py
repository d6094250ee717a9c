"""Translates the errors of DuckDB and of the file system into HmrecError."""

import errno
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager

import duckdb

from hmrec.errors import HmrecError, ModelError

DISK_FULL = (*map(os.strerror, (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)), "max_temp_directory_size")
"""DuckDB and Arrow pass on the system's error message, not its errno."""
OUT_OF_MEMORY = ("Out of Memory Error", "failed to pin block")


@contextmanager
def translate_errors(origin: str, sql: str = "") -> Iterator[None]:
    try:
        yield
    except (duckdb.Error, OSError, MemoryError) as error:
        raise _translate_error(error, origin, sql) from None
    except RuntimeError as error:
        if str(error) == "Query interrupted":  # as DuckDB reports Ctrl-C
            raise KeyboardInterrupt from None
        raise


def _translate_error(error: Exception, origin: str, sql: str) -> HmrecError:
    first_line = str(error).partition("\n")[0]
    if any(marker in str(error) for marker in DISK_FULL):
        return HmrecError(f"Out of disk space in {origin}. Free some, or choose another --out. ({first_line})")
    if isinstance(error, MemoryError) or any(marker in first_line for marker in OUT_OF_MEMORY):
        advice = "Raise --memory-limit, or the shard count with --set shards=N."
        return HmrecError(f"Out of memory in {origin}. {advice} ({first_line})")
    if isinstance(error, OSError | duckdb.IOException | duckdb.FatalException):
        return HmrecError(f"A file operation failed in {origin}: {error}")
    message, _, location = str(error).partition("\nLINE ")
    lines = sql.splitlines()
    if (number := re.match(r"\d+", location)) and int(number[0]) <= len(lines):
        message += f"\n  rendered line {number[0]}: {lines[int(number[0]) - 1].strip()}"
    return ModelError(f"{origin}: {message}")
