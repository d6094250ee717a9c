"""The errors for ambiguous input, each with the evidence and the option that resolves it."""

from collections.abc import Iterable, Sequence

from hmrec.errors import DataError
from hmrec.inputs.column_aliases import STANDARD
from hmrec.inputs.inference.series import Series
from hmrec.inputs.readers.table import Table, format_names
from hmrec.settings import Input

MAX_SHOWN_COLUMNS = 40


def format_columns(table: Table) -> str:
    """Return the column names, each with two sample values: `'sku' (K-1, K-2), 'qty' (1, 2)`."""
    entries = []
    for column in table.columns[:MAX_SHOWN_COLUMNS]:
        values = [repr(value[:30])[1:-1] for value in list(dict.fromkeys(table.get_values(column)))[:2]]
        entries.append(format_names([column]) + (f" ({', '.join(values)})" if values else ""))
    hidden_count = len(table.columns) - len(entries)
    return ", ".join(entries) + (f" and {hidden_count} more" if hidden_count else "")


def create_missing_column_error(series: Series, roles: Sequence[str], *advice: str) -> DataError:
    """Return the error for a series in which no column passes for `roles`."""
    table = series.load_tables()[0]
    problem = f"{table.label} has no column for the {' or the '.join(roles)}"
    if not table.has_header:
        row = ", ".join(f"{index} is {value!r}" for index, value in enumerate(table.head[0][:MAX_SHOWN_COLUMNS], 1))
        options = " ".join(f"--column {role}=N" for role in roles)
        return DataError(
            f"{problem}, because it has no header. In its first row, {row}. "
            f"Name the columns by position, with {options}, or add a header row."
        )
    options = " ".join(f"--column {role}=NAME" for role in roles)
    evidence = [*series.rejections.values(), f"Its columns are {format_columns(table)}."]
    return DataError(" ".join([f"{problem}.", *evidence, f"If one of them is meant, name it with {options}.", *advice]))


def create_ambiguous_log_error(candidates: Sequence[Series]) -> DataError:
    first = candidates[0].table
    if all(series.table.sheet and series.table.file == first.file for series in candidates):
        sheets = format_names(series.table.sheet for series in candidates)
        return DataError(
            f"{first.location} has several tables that could be the log: {sheets}. "
            f'Say which, as in --set "table={first.sheet}".'
        )
    return DataError(
        f"Several tables could be the log: {format_names(series.table.label for series in candidates)}. "
        f"Say which, as in --set tables.log={candidates[0].name or 'NAME'}."
    )


def check_overrides(candidates: Sequence[Series], roles: Iterable[str], settings: Input) -> None:
    """Add a notice for each overridden column that the standard name replaces. Raise DataError if none can."""
    overrides = [(role, name) for role in roles for name in settings.columns.get(role, ()) if name]
    for role, name in overrides:
        if any(series.find_column(name) or name == series.nested_roles.get(role) for series in candidates):
            continue
        if not candidates:
            raise DataError(f"The {role} column {name!r} needs a customers file. Give it with --customers.")
        table = candidates[0].load_tables()[0]
        problem = f"{table.label} has no column {name!r} for the {role}."
        if not (standard := candidates[0].find_column(STANDARD.get(role, role))):
            raise DataError(f"{problem} Its columns are {format_columns(table)}. Name one with --column {role}=NAME.")
        candidates[0].sources.notices.append(f"{problem} Its column {standard!r} is used.")
