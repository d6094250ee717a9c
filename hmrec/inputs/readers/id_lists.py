"""Reads the files of article ids that `rules.allow` and `rules.deny` name."""

import re
from pathlib import Path

from hmrec.errors import DataError
from hmrec.inputs.column_aliases import ROW_IDS
from hmrec.inputs.proposals import Header
from hmrec.inputs.readers.file_groups import select_texts
from hmrec.inputs.readers.headers import is_known_column
from hmrec.inputs.readers.reader import Reader
from hmrec.inputs.readers.table import Table, format_names
from hmrec.inputs.readers.text_files import open_text, read_lines

CELL = re.compile(r' *=?"((?:[^"]|"")*)" *(?=[,;\t|]|$)|([^,;\t|]+)')
COUNT = re.compile(r"-?\d+([.,]\d+)?")
DIGIT = re.compile(r"\d")


def read_ids(path: Path, reader: Reader, *, in_stock: bool = False) -> list[str]:
    """Return the article ids on every sheet of `path`. `in_stock` omits hidden sheets and articles with no stock."""
    cells = []
    for table in reader.read_tables(path.absolute()):
        if in_stock and not table.is_visible:
            continue
        header = Header(table)
        column = header.find_id_column("article") or header.find_column(*ROW_IDS)
        if column is None and len(table.columns) > 1 and any(map(is_known_column, table.columns)):
            raise DataError(
                f"{table.label} has no column of article ids. Its columns are {format_names(table.columns)}. "
                "Call one of them article_id."
            )
        if table.layout.is_text and (column is None or (table.is_delimited and len(table.columns) == 1)):
            cells += _select_id_cells(_read_lines(table, reader, column), in_stock=in_stock)
            continue
        stocks = sorted(
            header.propose_columns("stock") if in_stock else [], key=lambda name: not table.get_values(name)
        )
        rows = select_texts([table], {"id": column or table.columns[0], "stock": next(iter(stocks), None)})
        cells += [cell for (cell,) in reader.run_probe("ids", table.label, rows=rows, has_stock=bool(stocks))]
    return list(dict.fromkeys(article_id for cell in cells for article_id in _split_ids(cell)))


def _read_lines(table: Table, reader: Reader, header: str | None) -> list[list[str]]:
    """Return the non-blank cells of each line below `header`, for a file that was typed by hand."""
    if table.is_delimited:  # its lines need not be as long as its first, nor have the same delimiter
        with open_text(table.file, table.encoding) as stream:
            texts = [line.strip() for line in read_lines(stream, table.file) if not line.startswith(("```", "sep="))]
        rows = [[quoted.replace('""', '"') or plain for quoted, plain in CELL.findall(text)] for text in texts]
    else:
        select = select_texts([table], {name: name for name in table.columns})
        rows = [[re.sub(r"^column\d+$| \(\d+\)$", "", name) for name in table.columns]]
        rows += [list(row[: len(table.columns)]) for row in reader.connection.sql(select.text).fetchall()]
    lines = [cells for row in rows if (cells := [cell.strip() for cell in row if cell and cell.strip()])]
    return lines[next((index + 1 for index, cells in enumerate(lines) if header in cells), 0) :]


def _select_id_cells(lines: list[list[str]], *, in_stock: bool) -> list[str]:
    """Return the cells of `lines` that are neither counts nor remarks."""
    firsts = [cells[0] for cells in lines]
    lengths, are_codes = set(map(len, firsts)), all(map(DIGIT.search, firsts))
    is_grid = len(lines) > 1 and len(set(map(len, lines))) == 1
    # In a grid, a column of numbers holds counts or prices if it has a 0, or none is as long as an id.
    counts = [
        index
        for index, cells in enumerate(zip(*lines, strict=True) if is_grid else ())
        if index
        and all(map(COUNT.fullmatch, cells))
        and ("0" in cells or not any(cell.isdigit() and len(cell) in lengths for cell in cells))
    ]
    if in_stock and len(counts) == 1:
        lines = [cells for cells in lines if float(cells[counts[0]].replace(",", ".")) > 0]
    cells = [cell for cells in lines for index, cell in enumerate(cells) if index not in counts]
    return list(filter(DIGIT.search, cells)) if are_codes else cells


def _split_ids(cell: str) -> list[str]:
    """Return the ids in `cell`: `0016 0017` is two ids, and `Blue tee` and `Phone13 128GB` are one each."""
    pieces = re.split(r"[\s,;]+", cell)
    shapes = {re.sub(r"\d+", "0", re.sub(r"[^\W\d]+", "a", piece)) for piece in pieces}
    return pieces if len(shapes) == 1 and DIGIT.search(cell) else [cell]
