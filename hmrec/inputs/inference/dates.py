"""Infers the formats of a column of dates, for `try_strptime`, with day and month decided once."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import date

from hmrec.errors import DataError
from hmrec.inputs.months import find_foreign_month

CLOCK = re.compile(r"(?<!\d)\d\d?:\d\d(:\d\d(?:([.,])\d+)?)?(\s*[AaPp][Mm]\b)?|(?<=\dT)(\d{6})$")
MONTHS = "january february march april may june july august september october november december"
WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday"
WORDS = {
    spelling: code
    for names, codes in ((MONTHS, ("%B", "%b")), (WEEKDAYS, ("%A", "%a")))
    for name in names.split()
    for spelling, code in zip((name, name[:3]), codes, strict=True)
}
ISO_FORMATS = tuple(
    f"%Y-%m-%d{mark}{clock}" for mark in " T" for clock in ("%H:%M", "%H:%M:%S", "%H:%M:%S.%n", "%I:%M %p")
)
SWAPPED = ("%Y-%d-%m", "%Y-%d-%m %H:%M:%S", "%Y-%d-%mT%H:%M:%S")
ORDERS = {"dmy": "day/month/year", "mdy": "month/day/year", "ymd": "year/month/day"}
MAX_FORMATS = 40


@dataclass(frozen=True)
class DateText:
    text: str
    row_count: int
    pattern: str
    """The format, with {} for each of the date's numbers."""
    numbers: tuple[str, ...]

    @property
    def month_is_named(self) -> bool:
        return "%b" in self.pattern.lower()

    @property
    def needs_order(self) -> bool:
        return len(self.numbers) == 3 and len(self.numbers[0]) < 4

    def parse_date(self, order: str) -> date | None:
        day, month, year = (self.numbers[order.index(part)] for part in "dmy")
        if len(day) > 2 or len(year) not in (2, 4):
            return None
        try:
            return date(int(year) + (2000 if len(year) == 2 else 0), int(month), int(day))
        except ValueError:
            return None


def infer_date_formats(
    values: Iterable[tuple[str, int]], order: str | None, locate_value: Callable[[str], str]
) -> list[str]:
    """Return the formats of `values`: an example of each day and format, with its row count."""
    written = [_parse_date_text(text, row_count) for text, row_count in values]
    families = defaultdict(list)  # 01.03.2024 and 3/1/2024 in one column come from different programs
    for value in written:
        if value.needs_order:
            families[_get_delimiter(value)].append(value)
    orders = dict.fromkeys(families, order) if order else _infer_orders(families, locate_value)
    formats: Counter[str] = Counter()
    for value in written:
        if date_format := _build_format(value, orders[_get_delimiter(value)] if value.needs_order else "ymd"):
            formats[date_format] += value.row_count
    # %Y would take the 24 of 01/03/24 for the year 24, so two-digit years are tried first.
    common = sorted(
        (date_format for date_format, _ in formats.most_common(MAX_FORMATS)),
        key=lambda date_format: "%y" not in date_format,
    )
    dates = [value.parse_date(orders[mark]) for mark, family in families.items() for value in family]
    return [*(SWAPPED if _are_swapped(written, set(filter(None, dates))) else ()), *common] or ["%Y-%m-%d"]


def _infer_orders(families: dict[str, list[DateText]], locate_value: Callable[[str], str]) -> dict[str, str]:
    """Return each delimiter's order. Ambiguous dates take the others', but points never put the month first."""
    certain = {
        mark: order
        for mark, family in families.items()
        if (order := _choose_order(family, locate_value, is_required=False))
    }
    shared = set(certain.values()) - {"ymd"}
    return {
        mark: certain.get(mark)
        or (
            min(shared)
            if len(shared) == 1 and (mark != "." or "dmy" in shared)
            else _choose_order(family, locate_value)
        )
        for mark, family in families.items()
    }


def _are_swapped(written: list[DateText], texts: set[date]) -> bool:
    """Return True if a spreadsheet has converted only the dates up to the 12th, with day and month swapped."""
    iso = {value.parse_date("ymd") for value in written if re.fullmatch(r"\d{4}-\d\d-\d\d", value.text)}
    converted = set(filter(None, iso))
    if (
        min(len(converted), len(texts)) < 3
        or max(day.day for day in converted) > 12
        or min(day.day for day in texts) <= 12
    ):
        return False
    swapped = {day.replace(month=day.day, day=day.month) for day in converted}
    return max(swapped | texts) - min(swapped | texts) <= max(converted | texts) - min(converted | texts)


def _parse_date_text(text: str, row_count: int) -> DateText:
    pattern = re.sub(r"[%{}]", "", text)
    if month := find_foreign_month(pattern):
        pattern = re.sub(rf"(.*)(?<![^\W\d]){month[0]}(?![^\W\d])", rf"\g<1>{month[1]}", pattern)
    pattern = CLOCK.sub(_format_clock, pattern, count=1)
    pattern = re.sub(
        r"(?<!%)\b[A-Za-z]{3,}|(?<=\d)[A-Za-z]{3,}", lambda word: WORDS.get(word[0].lower(), word[0]), pattern
    )
    numbers = tuple(re.findall(r"[0-9]+", pattern))
    return DateText(text, row_count, re.sub(" +", " ", re.sub(r"[0-9]+", "{}", pattern)), numbers)


def _format_clock(clock: re.Match[str]) -> str:
    seconds, fraction, half, compact = clock.groups()
    if compact:
        return "%H%M%S"
    return "".join(
        [
            "%I:%M" if half else "%H:%M",
            ":%S" if seconds else "",
            f"{fraction}%n" if fraction else "",
            f"{half[:-2]}%p" if half else "",
        ]
    )


def _get_delimiter(value: DateText) -> str:
    return value.pattern.split("{}")[1]


def _build_format(value: DateText, order: str) -> str | None:
    if value.month_is_named and len(value.numbers) == 2:
        order = "yd" if len(value.numbers[0]) == 4 else "dy"
    elif [len(number) for number in value.numbers] == [8]:
        return value.pattern.format("%Y%m%d")
    elif value.month_is_named or len(value.numbers) != 3:
        return None
    year = {2: "%y", 4: "%Y"}.get(len(value.numbers[order.index("y")]))
    return year and value.pattern.format(*({"d": "%d", "m": "%m", "y": year}[part] for part in order))


def _choose_order(family: list[DateText], locate_value: Callable[[str], str], *, is_required: bool = True) -> str:
    """Return the order of day, month and year. If ambiguous, return "" or, if `is_required`, raise DataError."""
    firsts, lasts = ({value.numbers[index] for value in family} for index in (0, 2))
    # Nearly any 01/03/24 is also a date with the year first. That counts only if the last number varies most.
    possible = ["dmy", "mdy", "ymd"] if len(lasts) > max(len(firsts), 2) else ["dmy", "mdy"]
    dates = [value for value in family if any(value.parse_date(order) for order in possible)]
    mismatches = {order: [value for value in dates if not value.parse_date(order)] for order in possible}
    failures = {order: sum(value.row_count for value in mismatches[order]) for order in possible}
    best, second, *_ = sorted(possible, key=failures.__getitem__)
    advice = f"Say which with --set date_order={best} or --set date_order={second}"
    if failures[best] > failures[second] / 50:  # more than a few typing errors
        value, other = mismatches[best][0], mismatches[second][0]
        raise DataError(
            f"{locate_value(value.text)} has the date {value.text!r}, which is not {ORDERS[best]}, but also "
            f"{other.text!r}, which is not {ORDERS[second]}. Write all dates one way. {advice} "
            "to have the others rejected."
        )
    differing = [value for value in dates if value.parse_date(best) != value.parse_date(second)]
    if not failures[second] and not is_required:
        return ""
    if not failures[second] and differing:
        value = min(differing, key=lambda value: value.text)
        raise DataError(
            f"{locate_value(value.text)}: {value.text!r} could be {value.parse_date(best)} ({ORDERS[best]}) or "
            f"{value.parse_date(second)} ({ORDERS[second]}), and no date in the column tells. {advice}."
        )
    return best
