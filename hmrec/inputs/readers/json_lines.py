"""Reads JSON Lines, or one JSON list of records, as a table of text.

Python's parser keeps numbers as they are written, so the ids 1.10 and 1.1 stay apart.
"""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from hmrec.errors import DataError
from hmrec.inputs.readers.parquet_conversion import convert_rows
from hmrec.inputs.readers.table import MAX_LIST_COLUMNS, InputFile, Table
from hmrec.inputs.readers.text_files import detect_encoding, open_text, read_blocks, read_lines

DECODER = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=lambda _: None, strict=False)
DOCUMENT = re.compile(r'\[|\{\s*\n|\{\s*"(orders|data|records|rows|results)":\s*\[')
TRAILING_COMMA = re.compile(r'("(?:[^"\\]|\\.)*+")|,\s*(?=[}\]])')
"""Matches strings too, so that a comma inside one stays."""


def open_json(file: InputFile) -> list[Table]:
    encoding = detect_encoding(read_blocks(file.path), file.encoding)
    keys: dict[str, None] = {}
    for _, record in _read_records(file.path, encoding):
        keys.update(dict.fromkeys(record if isinstance(record, dict) else ()))
        if len(keys) > MAX_LIST_COLUMNS:
            break
    rows = (
        (line, [record.get(key, "") for key in keys] if isinstance(record, dict) else [*[""] * len(keys), record])
        for line, record in _read_records(file.path, encoding)
    )
    return [replace(convert_rows(file, list(keys), rows), encoding=encoding)] if keys else []


def _decode_json(text: str) -> Any:
    try:
        return DECODER.decode(text)
    except json.JSONDecodeError:
        return DECODER.decode(TRAILING_COMMA.sub(r"\1", text))


def _read_records(file: Path, encoding: str | None) -> Iterator[tuple[int, dict[str, str] | str]]:
    """Yield each record with its line number, or its index in a list. An invalid line is yielded as text."""
    with open_text(file, encoding) as stream:
        start = stream.read(1000).lstrip("\ufeff \t\r\n")
        stream.seek(0)
        if DOCUMENT.match(start):
            for index, record in enumerate(_parse_document(stream.read().lstrip("\ufeff"), file), 1):
                yield index, _flatten_record(record)
            return
        for number, line in enumerate(read_lines(stream, file), 1):
            if (line := line.strip(", \t\r\n")) and not line.startswith("```"):
                try:
                    record = _decode_json(line)
                except ValueError, RecursionError:
                    record = None
                yield number, _flatten_record(record) if isinstance(record, dict) else line


def _parse_document(text: str, file: Path) -> list[Any]:
    advice = "Write one JSON object a line, or one list of objects."
    try:
        document = _decode_json(text)
    except (ValueError, RecursionError) as error:
        raise DataError(f"{file} is not valid JSON: {error}. {advice}") from None
    values = document.values() if isinstance(document, dict) else [document]
    lists = [value for value in values if isinstance(value, list) and all(isinstance(item, dict) for item in value)]
    if len(lists) != 1:
        raise DataError(f"{file} does not hold one list of records. {advice}")
    return lists[0]


def _flatten_record(record: dict[str, Any], prefix: str = "") -> dict[str, str]:
    """Return `record` as text. Nested objects become columns such as `customer.id`; lists stay JSON."""
    flat = {}
    for key, value in record.items():
        if isinstance(value, str):
            flat[prefix + key] = value
        elif isinstance(value, dict) and not prefix:
            flat.update(_flatten_record(value, f"{key}."))
        else:
            flat[prefix + key] = "" if value is None else json.dumps(value)
    return flat
