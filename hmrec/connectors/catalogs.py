"""The interface that the database connectors share."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from hmrec.engine.statements import render_template
from hmrec.errors import UsageError

MARK = "Made by hmrec export, which replaces it."
"""The comment by which hmrec knows its own tables, here and in every earlier release."""


@dataclass(frozen=True)
class DatabaseTable:
    """A table or view that may be read."""

    name: str
    columns: Sequence[str] = ()
    schema: str = ""
    """Empty if the bare name finds it."""
    key: Sequence[str] = ()

    @property
    def full_name(self) -> str:
        return f"{self.schema}.{self.name}" if self.schema else self.name

    def select_rows(self, columns: Sequence[str] = ()) -> str:
        """Return a query for `columns`, or for all, in the order of the primary key."""
        name = list(filter(None, [self.schema, self.name]))
        return render_template("statements/_database.sql#table_rows", name=name, columns=columns, key=self.key).text


class Snapshot(Protocol):
    """A database as it stood at one moment. Nothing that runs in it can write."""

    def list_tables(self) -> list[DatabaseTable]:
        """Return the tables and views, except those that hmrec exported."""

    def read_batches(self, select: str) -> Iterator[Any]:
        """Yield the result of `select` as at least one Arrow batch. The first may be empty."""


def create_ownership_error(location: str, table: str) -> UsageError:
    return UsageError(f"{location} has {table!r} already, and hmrec did not make it. Choose another --table.")
