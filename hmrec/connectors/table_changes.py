"""What the PostgreSQL and SQLite writers share: comparing a table with the export that replaces its rows."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from hmrec.errors import AuditError


@dataclass(frozen=True)
class ColumnChanges:
    """The SQL type of each column to add or to change, and the columns to drop."""

    added: Mapping[str, str]
    changed: Mapping[str, str]
    dropped: Sequence[str]


def compare_columns(present: Iterable[tuple[str, str, bool]], expected: Mapping[str, str]) -> ColumnChanges:
    """Compare `present`, rows of name, type and whether the user added the column, with `expected` types by name."""
    present = list(present)
    types = {name: sql_type for name, sql_type, _ in present}
    return ColumnChanges(
        added={name: sql_type for name, sql_type in expected.items() if name not in types},
        changed={name: sql_type for name, sql_type in expected.items() if types.get(name, sql_type) != sql_type},
        dropped=[name for name, _, is_user_defined in present if name not in expected and not is_user_defined],
    )


def get_key_column(columns: Sequence[str]) -> str:
    """Return the column whose distinct values are a table's lists: customer_id, or else the first."""
    return "customer_id" if "customer_id" in columns else columns[0]


def check_shrinkage(table: str, old_count: int, new_count: int, max_shrink: float) -> None:
    """Raise AuditError if `table` would lose more than the share `max_shrink` of its `old_count` lists."""
    if new_count < (1 - max_shrink) * old_count:
        raise AuditError(
            f"The export has {new_count:,} lists, and the table {table} has {old_count:,}, so it was left unchanged. "
            "If that is intended, export with --max-shrink 1."
        )
