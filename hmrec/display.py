"""Formats tables and paragraphs as text, HTML or JSON. Values are never interpreted as markup."""

import html
import json
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

CONTROL_CHARACTER = re.compile(r"[\x00-\x1f\x7f-\x9f]")
MAX_LIST_LENGTH, MAX_CELL_LENGTH = 60, 400
"""In characters. Longer values are truncated, except in JSON."""


@dataclass(frozen=True)
class TextTable:
    header: Sequence[str]
    rows: Sequence[Sequence[object]]
    title: str = ""

    @classmethod
    def from_relation(cls, relation: Any, title: str = "") -> TextTable:
        return cls(relation.columns, relation.fetchall(), title)

    def to_records(self) -> list[dict[str, Any]]:
        return [dict(zip(self.header, row, strict=True)) for row in self.rows]


def format_value(value: object) -> str:
    """Return `value` as one line of text."""
    match value:
        case None:
            return ""
        case bool():
            return str(value).lower()
        case int():
            return f"{value:,}" if abs(value) >= 10_000 else str(value)
        case float() | Decimal():
            return f"{value:.2e}" if 0 < abs(float(value)) < 0.00005 else f"{value:,.4f}"
        case list() | tuple():
            text = ", ".join(map(format_value, value))
            return text if len(text) <= MAX_LIST_LENGTH else text[: MAX_LIST_LENGTH - 3] + "..."
    return CONTROL_CHARACTER.sub(" ", str(value))


def format_json(value: object, indent: int | None = None) -> str:
    """Return strict JSON, in which NaN and infinity are null."""
    strict_value = json.loads(json.dumps(value, default=_convert_to_json_type), parse_constant=lambda _: None)
    return json.dumps(strict_value, indent=indent, ensure_ascii=False)


def format_text(blocks: Iterable[TextTable | str]) -> str:
    return "\n\n".join(block if isinstance(block, str) else _format_text_table(block) for block in blocks)


def format_html(blocks: Iterable[TextTable | str]) -> str:
    return "".join(
        f"<p>{html.escape(block)}</p>" if isinstance(block, str) else _format_html_table(block) for block in blocks
    )


def _convert_to_json_type(value: object) -> object:
    return float(value) if isinstance(value, Decimal) else str(value)


def _format_cell(value: object) -> str:
    text = format_value(value)
    return text if len(text) <= MAX_CELL_LENGTH else f"{text[:MAX_CELL_LENGTH]}... ({len(text):,} characters)"


def _format_text_table(table: TextTable) -> str:
    text = _tabulate_rows(table, "simple")
    return f"{format_value(table.title)}\n{text}" if table.title else text


def _format_html_table(table: TextTable) -> str:
    caption = f"<caption>{html.escape(table.title)}</caption>" if table.title else ""
    return _tabulate_rows(table, "html").replace("<table>", f"<table>{caption}", 1)


def _tabulate_rows(table: TextTable, table_format: str) -> str:
    from tabulate import tabulate

    columns = zip(*table.rows, strict=True)
    alignments = ["right" if {int, float, Decimal} & set(map(type, column)) else "left" for column in columns]
    return tabulate(
        [[_format_cell(value) for value in row] for row in table.rows],
        [format_value(name) for name in table.header],
        tablefmt=table_format,
        colalign=alignments,
        disable_numparse=True,
    )
