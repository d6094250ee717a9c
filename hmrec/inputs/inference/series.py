"""The unit of inference: tables that share a header, with the probes of their values."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hmrec.engine.quoting import Query
from hmrec.inputs.proposals import Header, normalize_title
from hmrec.inputs.readers.delimited import LARGE_BYTES
from hmrec.inputs.readers.file_groups import select_texts
from hmrec.inputs.readers.sources import Sources
from hmrec.inputs.readers.table import Table, check_width
from hmrec.settings import Input


@dataclass(frozen=True)
class Profile:
    """Statistics of one column."""

    row_count: int
    filled_count: int
    distinct_count: int
    values: dict[str, int]
    """The 500 most frequent values with their row counts, most frequent first."""


class Series(Header):
    """Tables with one header that are classified together, such as the weekly files of a log."""

    def __init__(self, tables: list[Table], settings: Input, sources: Sources) -> None:
        super().__init__(tables[0], settings.columns)
        self.tables, self.settings, self.sources = tables, settings, sources
        self.names = {normalize_title(table.title) for table in tables}
        self.roles: dict[str, str] = {}
        """The column of each role that has been assigned."""
        self.rejections: dict[str, str] = {}
        """Why a proposed column or join failed verification, by column, table label or "join", for messages."""
        self._profiles: dict[str, Profile] = {}
        self._is_loaded = False

    def has_name(self, name: str) -> bool:
        return normalize_title(name) in self.names

    def has_same_columns(self, other: Series) -> bool:
        return set(self.table.columns) == set(other.table.columns)

    def load_tables(self) -> list[Table]:
        """Return the tables with their rows. Until then, only the header of a database's table is known."""
        if not self._is_loaded:
            check_width(self.table.columns, self.table.label)
            self.tables = [self.sources.load_table(table) for table in self.tables]
            self.table, self._is_loaded = self.tables[0], True
        return self.tables

    def sample_tables(self) -> list[Table]:
        """Return about LARGE_BYTES of the tables: the samples of large ones, and of many every nth from the last."""
        samples = [table.sample or table for table in self.load_tables()]
        step = 1 + sum(table.path.stat().st_size for table in samples) // LARGE_BYTES
        return samples[::-step][::-1]

    def select_texts(self, columns: Mapping[str, str | None], *, is_sample: bool = True) -> Query:
        return select_texts(self.sample_tables() if is_sample else self.load_tables(), columns)

    def run_probe(self, name: str, **variables: Any) -> list[Any]:
        return self.sources.reader.run_probe(name, self.table.label, **variables)

    def profile_columns(self, columns: Iterable[str], *, is_sample: bool = True) -> dict[str, Profile]:
        """Return the profile of each of `columns`, from one scan. Profiles of the sample are computed once."""
        columns = list(dict.fromkeys(columns))
        profiles = self._profiles if is_sample or self.sample_tables() == self.tables else {}
        if missing := {str(index): column for index, column in enumerate(columns) if column not in profiles}:
            rows = self.run_probe("profile", rows=self.select_texts(missing, is_sample=is_sample))
            counts = {alias: rest for alias, *rest in rows}
            for alias, column in missing.items():
                filled_count, distinct_count, top_values = counts.get(alias, (0, 0, []))
                values = {value: count for value, count in top_values if value != column}
                profiles[column] = Profile(counts["_file"][0] if counts else 0, filled_count, distinct_count, values)
        return {column: profiles[column] for column in columns}

    def profile_column(self, column: str) -> Profile:
        return self.profile_columns([column])[column]

    def count_distinct(self, *combinations: Sequence[str]) -> list[int]:
        """Count the distinct values of each combination of columns, in the sampled rows that fill all of them."""
        rows = self.select_texts({column: column for combination in combinations for column in combination})
        return list(self.run_probe("cardinalities", rows=rows, combinations=combinations)[0][0])

    def varies_within(self, column: str, key: str) -> bool:
        """Return True if some value of the column `key` occurs with several values of `column`."""
        key_count, pair_count = self.count_distinct([key], [key, column])
        return pair_count > key_count


def group_series(tables: Iterable[Table], settings: Input, sources: Sources) -> list[Series]:
    """Group `tables` by header and name. Files of orders or their lines are grouped whatever their names."""
    groups: dict[object, list[Table]] = {}
    for table in tables:
        header = Header(table, settings.columns)
        has_transactions = header.has_roles("order") or header.has_roles("customer", "time")
        ignores_name = has_transactions and not (table.sheet or header.is_named_as_non_log())
        groups.setdefault((table.columns, None if ignores_name else header.name), []).append(table)
    return [Series(members, settings, sources) for members in groups.values()]


def have_similar_paths(first: Path, second: Path) -> bool:
    """Return True if two paths differ only in the digits of their names, as week_1.csv and week_2.csv do."""
    return first.parent == second.parent and re.sub(r"\d", "", first.name) == re.sub(r"\d", "", second.name)
