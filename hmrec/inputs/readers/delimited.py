"""Reads delimited text: finds its delimiter and header, and converts it if DuckDB cannot read it in place."""

import csv
import itertools
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from hmrec.errors import DataError
from hmrec.inputs.readers import text_files
from hmrec.inputs.readers.csv_scan import sample_blocks, scan_file
from hmrec.inputs.readers.headers import TITLE_ROWS, find_header, is_data_row
from hmrec.inputs.readers.parquet_conversion import Row, convert_rows
from hmrec.inputs.readers.table import HEAD_ROWS, MAX_COLUMNS, InputFile, Layout, Table, make_column_names
from hmrec.inputs.readers.text_files import detect_encoding, is_gzip, open_text, read_blocks, read_lines

LARGE_BYTES = 32_000_000
DELIMITERS = ",;\t|"
BACKSLASH_QUOTE = re.compile(r'\\"[^,;\t|\r\n"]')
"""MySQL and Spark escape a quote with a backslash."""
WRAPPED_ROW = re.compile(r'"((?:[^"]|"")*+)"[\r\n]*')
GUARDED_CELL = re.compile(r'^="(.*)"$')
"""Exports write ="007" to keep a spreadsheet from dropping the zeros."""


def open_delimited(file: InputFile) -> list[Table]:
    if file.defers_validation and file.path.stat().st_size > LARGE_BYTES and not is_gzip(file.path):
        with suppress(UnicodeError):  # from the first lines, which may extend past the first sampled block
            if tables := _open_table(file, is_sampled=True):
                return tables
    return _open_table(file, is_sampled=False)


def _open_table(file: InputFile, *, is_sampled: bool) -> list[Table]:
    """Return no table if `file` is empty or, with `is_sampled`, irregular."""
    path = file.path
    encoding = detect_encoding(sample_blocks(path) if is_sampled else read_blocks(path), file.encoding)
    with _raise_field_limit(), open_text(path, encoding) as stream:
        lines = read_lines(stream, path)
        top_lines = list(itertools.islice(lines, TITLE_ROWS))
        if is_wrapped := _has_wrapped_rows(top_lines, file.configured_names):
            top_lines, lines = list(map(_unwrap_row, top_lines)), map(_unwrap_row, lines)
        _, delimiter, title_line_count = _find_dialect(top_lines, file.configured_names)
        scan = None if encoding or is_wrapped else scan_file(path, delimiter, is_sampled=is_sampled)
        lines = itertools.chain(top_lines[title_line_count:], lines)
        if not scan and BACKSLASH_QUOTE.search("".join(top_lines)):
            lines = (re.sub(r'(?<!\\)\\"', '""', line) for line in lines)
        rows = _parse_rows(lines, title_line_count + 1, delimiter, path)
        if (is_sampled and not scan) or not (first_row := next(rows, None)):
            return []
        skip, header = first_row
        if is_data_row(header, file.configured_names):
            skip, header, rows = skip - 1, [""] * len(header), itertools.chain([first_row], rows)
        if not scan:
            return [replace(convert_rows(file, header, rows), encoding=encoding, is_delimited=True)]
        columns = make_column_names(header, path)
        head = file.make_head((cells for _, cells in itertools.islice(rows, HEAD_ROWS)), columns)
        layout = Layout(columns, delimiter=delimiter, skip=skip, gzip=is_gzip(path), is_validated=not is_sampled)
        table = Table(path, path, layout, head, is_padded=scan.is_padded, is_delimited=True, has_header=any(header))
        if path.stat().st_size <= LARGE_BYTES:
            return [table]
        sample_lines = (line for line in map(bytes.decode, scan.sample) if f"{line}\n" not in top_lines[:skip])
        return [replace(table, sample=convert_rows(file, header, _parse_rows(sample_lines, 0, delimiter, path)))]


def _find_dialect(top_lines: list[str], configured_names: frozenset[str]) -> tuple[int, str, int]:
    """Return the best header's number of known names, its delimiter, and the number of lines above it."""
    candidates = []
    for delimiter in DELIMITERS:
        if delimiter == "," or any(delimiter in line for line in top_lines):
            reader = csv.reader((line[:20_000] for line in top_lines), delimiter=delimiter, skipinitialspace=True)
            rows = [(cells[: MAX_COLUMNS + 1], reader.line_num) for cells in reader]
            index, score = find_header([cells for cells, _ in rows], configured_names)
            candidates.append((score, delimiter, rows[index - 1][1] if index else 0))
    (known_count, _), delimiter, title_line_count = max(candidates, key=lambda candidate: candidate[0])
    return known_count, delimiter, title_line_count


def _has_wrapped_rows(top_lines: list[str], configured_names: frozenset[str]) -> bool:
    """Return True if whole rows are in one pair of quotes, as a spreadsheet saves a file that it did not split."""
    unwrapped = list(map(_unwrap_row, top_lines))
    if unwrapped == top_lines:
        return False
    known_count, _, title_line_count = _find_dialect(unwrapped, configured_names)
    return known_count >= 2 and unwrapped[title_line_count:] != top_lines[title_line_count:]


def _unwrap_row(line: str) -> str:
    match = WRAPPED_ROW.fullmatch(line)
    return match[1].replace('""', '"') + "\n" if match and len(re.findall(f"[{DELIMITERS}]", match[1])) > 1 else line


def _parse_rows(lines: Iterable[str], line_number: int, delimiter: str, file: Path) -> Iterator[Row]:
    """Yield the rows with their line numbers. An unclosed quote would swallow rows, so it raises DataError."""
    row_lines: list[str] = []
    width = 0

    def record_lines() -> Iterator[str]:
        for line, next_line in itertools.pairwise(itertools.chain(lines, [""])):
            has_lone_quote = delimiter == "\t" and not row_lines and _has_lone_quote(line, next_line, width)
            row_lines.append(_quote_cells(line) if has_lone_quote else line)
            yield row_lines[-1]

    try:
        for cells in csv.reader(record_lines(), delimiter=delimiter, skipinitialspace=True):
            if len(row_lines) > 1:
                _check_quotes_closed(row_lines, delimiter, width)
            if len(cells) > 1 or (cells and cells[0].strip()):
                width = width or len(cells)
                yield line_number, [GUARDED_CELL.sub(r"\1", cell) for cell in cells] if '="' in row_lines[0] else cells
            line_number += len(row_lines)
            row_lines.clear()
    except csv.Error:
        raise DataError(
            f"{file}, line {line_number}: a quote is opened and not closed, in {row_lines[0].strip()[:200]!r}. "
            'Close the quote or remove it; a quote inside a quoted field is written "".'
        ) from None


def _has_lone_quote(line: str, next_line: str, width: int) -> bool:
    """Return True if a tab-separated line is a whole row with a field that only starts like a quoted one.

    Amazon's reports do not quote fields. A field that continues in `next_line` would leave one of the two short.
    """
    if '"' not in line or width < 2 or line.count("\t") != width - 1:
        return False
    is_row_complete = not next_line.strip() or next_line.count("\t") == width - 1
    return is_row_complete and any(cell.startswith('"') and not _is_quoted(cell) for cell in line.split("\t"))


def _is_quoted(cell: str) -> bool:
    return re.fullmatch(r'"(?:[^"]|"")*+"\s*', cell) is not None


def _quote_cells(line: str) -> str:
    cells = line.rstrip("\r\n").split("\t")
    return "\t".join(cell if _is_quoted(cell) else '"' + cell.replace('"', '""') + '"' for cell in cells)


def _check_quotes_closed(lines: Sequence[str], delimiter: str, width: int) -> None:
    """Raise csv.Error unless `lines` are one row with line breaks in properly quoted fields."""
    if width > 2 and all(line.count(delimiter) == width - 1 for line in lines):
        raise csv.Error("each line is a row of its own")
    unpadded = [re.sub(f'" +(?=[{delimiter}\r\n])', '"', line) for line in lines]
    list(csv.reader(unpadded, delimiter=delimiter, skipinitialspace=True, strict=True))


@contextmanager
def _raise_field_limit() -> Iterator[None]:
    previous_limit = csv.field_size_limit(text_files.MAX_LINE_LENGTH)
    try:
        yield
    finally:
        csv.field_size_limit(previous_limit)
