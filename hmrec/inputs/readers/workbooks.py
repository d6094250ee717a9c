"""Reads the sheets of a spreadsheet, as tables of text."""

import itertools
import zipfile
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any
from xml.parsers import expat

from hmrec.errors import DataError
from hmrec.inputs.readers.headers import TITLE_ROWS, find_header, is_data_row
from hmrec.inputs.readers.parquet_conversion import Row, convert_rows
from hmrec.inputs.readers.table import InputFile, Table

Merge = tuple[tuple[int, int], tuple[int, int]]
"""The row and column of the first and of the last of some merged cells, from 0."""


def open_workbook(file: InputFile) -> list[Table]:
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    tables = []
    try:
        with file.path.open("rb") as stream:
            workbook = CalamineWorkbook.from_filelike(stream)
        ods_merges = _read_ods_merges(file.path)
        for metadata in workbook.sheets_metadata:
            sheet, is_visible = metadata.name, metadata.visible == SheetVisibleEnum.Visible
            worksheet = workbook.get_sheet_by_name(sheet, load_merged_cells=ods_merges is None)
            if worksheet.start is None:
                continue
            merges = worksheet.merged_cell_ranges if ods_merges is None else ods_merges[sheet]
            rows = _read_rows(worksheet.iter_rows(preserve_errors=True), merges, worksheet.start[1])
            if top_rows := list(itertools.islice(rows, TITLE_ROWS)):
                index, _ = find_header([cells for _, cells in top_rows], file.configured_names)
                header = top_rows[index][1]
                if is_data_row(header, file.configured_names):
                    index, header = index - 1, [""] * len(header)
                table = convert_rows(file, header, itertools.chain(top_rows[index + 1 :], rows), sheet)
                tables.append(replace(table, is_visible=is_visible))
    except (CalamineError, zipfile.BadZipFile, expat.ExpatError) as error:
        raise DataError(
            f"{file.path} cannot be opened as a workbook ({error}). If it is an archive, unpack it; "
            "if it has a password, save it without one."
        ) from None
    return tables


def _read_rows(cells: Iterable[list[Any]], merges: Iterable[Merge], first_column: int) -> Iterator[Row]:
    """Yield the non-empty rows. A cell that is merged downwards is repeated on each of its rows."""
    continued = defaultdict(list)
    for (first, column), (last, _) in merges:
        for row in range(first + 1, last + 1):
            continued[row].append(column)
    above: list[str] = []
    for row, values in enumerate(cells):
        texts = [""] * first_column + [_format_cell(value) for value in values]
        for column in continued.get(row, ()):
            texts[column : column + 1] = above[column : column + 1]
        if any(above := texts):
            yield row + 1, texts


def _format_cell(cell: object) -> str:
    if isinstance(cell, float) and cell.is_integer():
        # Past 15 digits a spreadsheet has rounded the number, and an id should show it.
        return str(int(cell)) if abs(cell) < 1e15 else f"{cell:.14E}"
    return str(getattr(cell, "value", cell))  # an error cell has its text, such as #N/A, as its value


def _read_ods_merges(file: Path) -> dict[str, list[Merge]] | None:
    """Return each sheet's merged cells, which calamine does not read from OpenDocument, or None for other formats."""
    merges: dict[str, list[Merge]] = defaultdict(list)
    sheet, row, next_row, column = "", 0, 0, 0

    def handle_element(tag: str, attributes: dict[str, str]) -> None:
        nonlocal sheet, row, next_row, column
        if tag == "table:table":
            sheet, next_row = attributes.get("table:name", ""), 0
        elif tag == "table:table-row":
            row, next_row, column = next_row, next_row + int(attributes.get("table:number-rows-repeated", 1)), 0
        elif tag in ("table:table-cell", "table:covered-table-cell"):
            if (rows := int(attributes.get("table:number-rows-spanned", 1))) > 1:
                merges[sheet].append(((row, column), (row + rows - 1, column)))
            column += int(attributes.get("table:number-columns-repeated", 1))

    if not (zipfile.is_zipfile(file) and (content := zipfile.Path(file, "content.xml")).exists()):
        return None
    parser = expat.ParserCreate()
    parser.StartElementHandler = handle_element
    with content.open("rb") as stream:
        parser.ParseFile(stream)
    return merges
