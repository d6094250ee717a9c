"""Opens plain or gzipped text files as blocks of bytes or as decoded lines."""

import gzip
import io
import itertools
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO, cast

from hmrec.errors import DataError

MAX_LINE_LENGTH = 1_000_000
BLOCK_BYTES = 1 << 18
DECOMPRESSION_ERRORS = (EOFError, gzip.BadGzipFile, zlib.error)
# Given more code pages, the detector takes the é or € of a Western file for Cyrillic or Chinese.
ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")


def is_gzip(file: Path) -> bool:
    with file.open("rb") as stream:
        return stream.read(2) == b"\x1f\x8b"


def open_bytes(file: Path) -> IO[bytes]:
    return cast(IO[bytes], gzip.open(file)) if is_gzip(file) else file.open("rb")


def open_text(file: Path, encoding: str | None) -> IO[str]:
    return io.TextIOWrapper(open_bytes(file), encoding or "utf-8", newline="")


def read_lines(stream: IO[str], file: Path) -> Iterator[str]:
    """Yield the lines of `stream` without byte-order marks and NUL characters."""
    for number, line in enumerate(iter(lambda: stream.readline(MAX_LINE_LENGTH + 1), ""), 1):
        if len(line) > MAX_LINE_LENGTH:
            raise DataError(
                f"{file}, line {number} is longer than the limit of {MAX_LINE_LENGTH:,} characters. "
                "Export one row a line, without very long columns."
            )
        yield line.removeprefix("\ufeff").replace("\0", "")


def read_blocks(file: Path) -> Iterator[bytes]:
    """Yield the whole file in blocks, each of which ends with a line unless that line is very long."""
    with open_bytes(file) as stream:
        while block := stream.read(BLOCK_BYTES) + stream.readline(BLOCK_BYTES):
            yield block


def detect_encoding(blocks: Iterable[bytes], code_page: str | None) -> str | None:
    """Return the encoding of `blocks`, or None for UTF-8. `code_page` takes the place of Windows-1252."""
    non_ascii_blocks = (block for block in blocks if not block.isascii() or b"\0" in block[:100])
    if not (sample := b"".join(itertools.islice(non_ascii_blocks, 4))):
        return None
    import chardet

    name = chardet.detect(sample, include_encodings=ENCODINGS, max_bytes=len(sample), compat_names=False)["encoding"]
    return {"utf-8": None, "utf-8-sig": None, "cp1252": code_page or name}.get(name or "utf-8", name)
