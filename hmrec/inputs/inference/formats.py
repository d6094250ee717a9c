"""Infers how tables write their times and numbers."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from hmrec.errors import DataError
from hmrec.inputs.inference.dates import ISO_FORMATS, infer_date_formats
from hmrec.inputs.months import find_foreign_month
from hmrec.inputs.readers.file_groups import TYPED_ROLES, MappedTable, group_tables, select_texts, union_all
from hmrec.inputs.readers.reader import Reader
from hmrec.settings import Input

type Examples = dict[str, dict[str, tuple[int, int]]]
"""For each role, an example of each format, with its row count and the index of a file that has it."""
NUMBER_ROLES = ("quantity", "price")
NUMBER = re.compile(r"\d[\d.,'’\s]*(?<=\d)")
AMBIGUOUS_NUMBER = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")


@dataclass(frozen=True)
class Formats:
    dates: list[str]
    months: dict[str, str]
    """The English name of each month that is written in another language."""
    decimal_marks: dict[str, str]
    """The decimal mark of the quantity and of the price."""


def infer_formats(tables: Sequence[MappedTable], settings: Input, reader: Reader) -> Formats:
    """Infer the formats from samples. A large text file is scanned only if its sample is not all ISO and plain."""
    files = [
        (table, roles)
        for table, roles in tables
        if "clock" in roles or any(table.layout.get_kind(roles[role]) == "text" for role in TYPED_ROLES & roles.keys())
    ]
    samples = [
        (table.sample if table.sample and table.layout.delimiter and not table.needs_full_read else table, roles)
        for table, roles in files
    ]
    examples, is_partial = _find_examples(samples, reader), samples != files
    if is_partial and not _are_plain(examples):
        examples, is_partial = _find_examples(files, reader), False

    def locate_value(value: str, role: str = "time") -> str:
        table, roles = files[examples[role][value][1]]
        rows = select_texts([table], {"value": roles[role]})
        lines = reader.run_probe("line", table.label, rows=rows, header_lines=table.layout.skip, value=value)
        return "".join([table.label, *(f", line {line}" for (line,) in lines), f", column {roles[role]!r}"])

    def infer_decimal_mark(role: str) -> str:
        """Return the mark of the column's unambiguous values, or else the other column's. Only 1,234 needs one."""
        marks = find_decimal_marks(examples[role]) or find_decimal_marks(_list_numbers(examples))
        ambiguous = [value for value in examples[role] if AMBIGUOUS_NUMBER.fullmatch(_get_digits(value))]
        if len(marks) == 1 or not ambiguous:
            return min(marks) if len(marks) == 1 else "."
        # With no evidence, a point is the mark, except in a file with semicolons.
        has_semicolons = any(table.layout.delimiter == ";" for table, _ in tables)
        if not (marks or has_semicolons) and all("." in value for value in ambiguous):
            return "."
        value, digits = ambiguous[0], _get_digits(ambiguous[0])
        raise DataError(
            f"{locate_value(value, role)}: {value!r} could be {re.sub('[.,]', '', digits)} or about "
            f"{round(float(digits.replace(',', '.')), 1)}, and the other numbers do not tell. Say which sign is the "
            'decimal mark with --set decimal_mark="." or --set decimal_mark=",".'
        )

    times = [(text, row_count) for text, (row_count, _) in examples["time"].items()]
    return Formats(
        dates=[*infer_date_formats(times, settings.date_order, locate_value), *(ISO_FORMATS if is_partial else ())],
        months=dict(sorted(filter(None, map(find_foreign_month, examples["time"])))),
        decimal_marks={role: settings.decimal_mark or infer_decimal_mark(role) for role in NUMBER_ROLES},
    )


def _find_examples(files: Sequence[MappedTable], reader: Reader) -> Examples:
    examples: Examples = defaultdict(dict)
    if files:
        # A footer has no article or, in a table of orders, no order.
        groups = group_tables((table, {"article": roles.get("order", ""), **roles}) for table, roles in files)
        rows = union_all(group.select_log_rows() for group in groups)
        for role, example, row_count, file in reader.run_probe("formats", files[0][0].label, rows=rows):
            examples[role][example] = (row_count, file)
    return examples


def _list_numbers(examples: Examples) -> list[str]:
    return [value for role in NUMBER_ROLES for value in examples[role]]


def _are_plain(examples: Examples) -> bool:
    are_iso = all(re.match(r"\d{4}-\d\d-\d\d", value) for value in examples["time"])
    return are_iso and (not (numbers := _list_numbers(examples)) or len(find_decimal_marks(numbers)) == 1)


def _get_digits(value: str) -> str:
    return match[0] if (match := NUMBER.search(value)) else ""


def find_decimal_marks(values: Iterable[str]) -> set[str]:
    """Return the decimal marks that `values` use unambiguously."""
    marks = set()
    for digits in map(_get_digits, values):
        signs = re.findall("[.,]", digits)
        if not signs or AMBIGUOUS_NUMBER.fullmatch(digits):
            continue
        if signs.count(signs[-1]) == 1:
            marks.add(signs[-1])
        elif re.fullmatch(r"\d{1,3}([.,]\d{3})+", digits):  # 1.234.567, but not 1.2.3
            marks.add("," if signs[-1] == "." else ".")
    return marks
