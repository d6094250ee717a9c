"""Checks whether DuckDB can read UTF-8 text in place, with one row for each line, and samples a large file."""

import codecs
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from hmrec.inputs.readers.table import SAMPLE_ROWS
from hmrec.inputs.readers.text_files import BLOCK_BYTES, read_blocks

SAMPLE_BLOCKS = 400
SAMPLE_BLOCK_BYTES = 4096


@dataclass
class Scan:
    """What the blocks of a regular file show."""

    is_padded: bool = False
    """A field may begin or end with white space."""
    sample: list[bytes] = field(default_factory=list)
    """The last lines of each block."""


def sample_blocks(file: Path) -> Iterator[bytes]:
    """Yield blocks of whole lines at evenly spaced offsets of an uncompressed file, from its start to its end."""
    size = file.stat().st_size
    with file.open("rb") as stream:
        for index in range(SAMPLE_BLOCKS):
            offset = (size - SAMPLE_BLOCK_BYTES) * index // (SAMPLE_BLOCKS - 1)
            if offset > stream.tell():
                stream.seek(offset)
                stream.readline()
            if block := stream.read(SAMPLE_BLOCK_BYTES) + stream.readline():
                yield block


def scan_file(file: Path, delimiter: str, *, is_sampled: bool = False) -> Scan | None:
    """Return None if `file`, or with `is_sampled` one of its sampled blocks, is irregular."""
    if is_sampled:
        return scan_blocks(sample_blocks(file), delimiter, SAMPLE_BLOCKS)
    return scan_blocks(read_blocks(file), delimiter, 1 + file.stat().st_size // BLOCK_BYTES)


def scan_blocks(blocks: Iterable[bytes], delimiter: str, block_count: int) -> Scan | None:
    """Return None if the text is irregular. `block_count` is an estimate, which sets the sample's size."""
    separator = delimiter.encode()
    not_edge = b"[^" + re.escape(separator) + b"\r\n]"
    quoted_field = re.compile(b'"(?<!' + not_edge + b'")(?:[^"\r\n]++|"")*+"(?!' + not_edge + b")")
    paddings = [pair for edge in (separator, b'"', b"\r", b"\n") for pair in (edge + b" ", b" " + edge)]
    lines_per_block = max(3, SAMPLE_ROWS // block_count)
    scan, line_end, has_ended = Scan(), b"", False
    for block in blocks:
        rows = (block if line_end else block.removeprefix(codecs.BOM_UTF8)).rstrip(b"\r\n")
        line_end = line_end or (b"\r\n" if b"\r" in block else b"\n")
        if rows and (has_ended or not _has_regular_lines(rows + line_end, line_end)):
            return None
        if b'"' in rows and b'"' in quoted_field.sub(b"", rows):
            return None
        # Blank lines or a missing line end are regular only at the end of the file.
        has_ended = not block.endswith(rows[-1:] + line_end) or not rows
        scan.is_padded = (
            scan.is_padded
            or not rows.isascii()
            or (delimiter != "\t" and b"\t" in rows)
            or (b" " in rows and any(map((b"\n" + rows + b"\n").__contains__, paddings)))
        )
        scan.sample += rows.rsplit(line_end, lines_per_block)[-lines_per_block:]
    return scan


def _has_regular_lines(rows: bytes, line_end: bytes) -> bool:
    """Return True if `rows` is UTF-8, all lines end with `line_end`, and none is blank, which DuckDB would skip."""
    if not rows.isascii() and (codecs.BOM_UTF8 in rows or rows.decode(errors="ignore").encode() != rows):
        return False
    if b"\0" in rows or rows.startswith(line_end) or line_end * 2 in rows:
        return False
    if line_end == b"\n":
        return b"\r" not in rows
    return rows.count(b"\r") == rows.count(b"\n") == rows.count(line_end)
