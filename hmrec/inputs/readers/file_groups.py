"""Groups consecutive files that one DuckDB call can read, and renders their selects from sql/staging."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby, pairwise
from pathlib import Path

from hmrec.engine.quoting import Query
from hmrec.engine.statements import render_template
from hmrec.inputs.column_aliases import LINE_TOTALS, LINE_TYPES
from hmrec.inputs.readers.headers import find_columns, strip_unit
from hmrec.inputs.readers.table import Layout, Table
from hmrec.inputs.shop_systems import detect_system

type MappedTable = tuple[Table, Mapping[str, str]]
"""A table with the column of each role."""

PARTITION_BYTES = {"text": 8_000_000, "parquet": 1_000_000}
"""About 100,000 rows. Fewer take less time to parse again than a query of their own takes to plan."""
STORED_CASTS = {"BLOB": "binary_as_text", "TIMESTAMPTZ_NS": "instant"}
"""The stored types that a scan converts. Impala and older Spark do not annotate their text."""
TYPED_ROLES = {"time": ("instant", "time"), "quantity": ("integer", "fraction"), "price": ("integer", "fraction")}
"""The kinds of column that need no parsing."""


def render_cast(name: str, column: str | None = None, **variables: object) -> Query:
    return render_template(f"statements/_casts.sql#{name}", column=column, **variables)


def render_select_list(casts: Mapping[str, str]) -> Query:
    """Return a select list of all columns, in which `casts` names the cast of some."""
    return render_cast("all_columns", casts={column: render_cast(cast, column) for column, cast in casts.items()})


def union_all(selects: Iterable[Query]) -> Query:
    return render_template("statements/_selects.sql#union", selects=list(selects))


@dataclass(frozen=True)
class FileGroup:
    """Consecutive files with the same layout and roles. By default it has none, and selects no rows."""

    layout: Layout = field(default_factory=Layout)
    paths: tuple[Path, ...] = ()
    roles: Mapping[str, str] = field(default_factory=dict)
    first_file: int = 0
    """The index of its first file among all the files of its kind."""
    is_padded: bool = True

    def select_rows(self) -> Query:
        layout = self.layout
        scan = "csv" if layout.delimiter else "converted" if layout.is_converted else "parquet"
        casts = {name: cast for name in layout.columns if (cast := STORED_CASTS.get(layout.get_type(name)))}
        path = f"statements/_scans.sql#{scan if self.paths else 'no_files'}"
        rows = render_template(path, group=self, layout=layout, all_columns=render_select_list(casts))
        return replace(rows, files=self.paths)

    def select_columns(self, columns: Mapping[str, object]) -> Query:
        """Return a select of the expressions `columns`, followed by `_file`, `_line` and `_overflow`."""
        return render_template("statements/_selects.sql#columns", columns=columns, rows=self.select_rows())

    def cast_to_text(self, column: str | None) -> Query:
        """Return the expression for `column` as text, which is null if it is blank or absent."""
        if column is None or column not in self.layout.columns:
            return render_cast("absent")
        # In an unvalidated log, padding of an id, a time or a number is an anomaly that causes a full scan.
        checked = map(self.roles.get, ("customer", "article", *TYPED_ROLES) if "time" in self.roles else ())
        is_padded = self.is_padded or not (self.layout.is_validated or column in checked)
        casts = {"text": "padded_text" if is_padded else "text", "fraction": "fraction_as_text"}
        return render_cast(casts.get(self.layout.get_kind(column), "as_text"), column)

    def cast_to_json(self, column: str | None) -> Query:
        """Return `cast_to_text(column)`, but JSON for a list or struct."""
        is_nested = column and self.layout.get_kind(column) == "other"
        return render_cast("as_json", column) if is_nested else self.cast_to_text(column)

    def cast_roles(
        self, timezone: str | None, months: Mapping[str, str] | None
    ) -> tuple[dict[str, Query], dict[str, Query | None]]:
        """Return the expression of each role as text, and for TYPED_ROLES its value if it needs no parsing."""
        null = self.cast_to_text(None)
        text = defaultdict(lambda: null, {role: self.cast_to_text(column) for role, column in self.roles.items()})
        value: dict[str, Query | None] = dict.fromkeys(TYPED_ROLES)
        for role, kinds in TYPED_ROLES.items():
            if (kind := self.layout.get_kind(self.roles.get(role, ""))) in kinds:
                cast = "local_time" if kind == "instant" else "unchanged"
                text[role], value[role] = null, render_cast(cast, self.roles[role], zone=timezone or self.layout.zone)
        if "clock" in self.roles:
            text["time"] = render_cast("with_clock", text=text["time"], value=value["time"], clock=text["clock"])
            value["time"] = None
        if months:
            text["time"] = render_cast("english_month", text=text["time"], months=months)
        return text, value

    def select_log_rows(
        self,
        described: Sequence[str] = (),
        timezone: str | None = None,
        months: Mapping[str, str] | None = None,
        origin: Sequence[str] = (),
    ) -> Query:
        """Return the rows with the columns of `raw_log`. `described` lists the catalogue roles that the log has."""
        roles, columns, system = self.roles, self.layout.columns, detect_system(self.layout.columns)
        text, value = self.cast_roles(timezone, months)
        # Only text can have a row that is cut short, or a repeated header.
        text_columns = columns if self.layout.is_text else ()
        required = [roles.get(role) for role in ("customer", "article", "time", "quantity")]
        extras = {alias: find_columns(columns, names) or [""] for alias, names in system.extras.items()}
        rows = render_template(
            "readers/_log_rows.sql",
            rows=self.select_rows(),
            text=text,
            typed=value,
            price_is_total=strip_unit(roles.get("price", "")) in {*LINE_TOTALS.split(), *system.totals},
            line_type=self.cast_to_text(next(iter(find_columns(columns, LINE_TYPES)), None)),
            default_event="" if "event" in roles else None,
            description={role: text[role] for role in ("name", *described) if described}
            or render_cast("no_description"),
            origin=[self.cast_to_text(column) for column in find_columns(columns, origin)],
            last_required_column=next((column for column in reversed(text_columns) if column in required), None),
            keys=[roles[role] for role in ("article", "time", "order") if roles.get(role) in text_columns][:2],
            extras={alias: self.cast_to_json(matches[0]) for alias, matches in extras.items()},
        )
        if system.template:
            return render_template(f"systems/_{system.template}.sql", lines=rows, header_lines=self.layout.skip)
        return rows


def group_tables(tables: Iterable[MappedTable]) -> list[FileGroup]:
    """Return `tables` as the least number of groups that keeps their order, and at least one."""
    groups, first_file = [], 0
    for (layout, roles), pairs in groupby(tables, lambda pair: (pair[0].layout, pair[1])):
        members = [table for table, _ in pairs]
        is_padded = any(table.is_padded for table in members)
        groups.append(FileGroup(layout, tuple(table.path for table in members), roles, first_file, is_padded))
        first_file += len(members)
    return groups or [FileGroup()]


def select_texts(tables: Iterable[Table], columns: Mapping[str, str | None]) -> Query:
    """Return a select of the `columns` of `tables` as text, each under its key."""
    return union_all(
        group.select_columns({alias: group.cast_to_text(column) for alias, column in columns.items()})
        for group in group_tables((table, {}) for table in tables)
    )


def partition_tables(tables: Sequence[MappedTable]) -> dict[int, list[FileGroup]]:
    """Split `tables` into the partitions that are parsed and cached separately, keyed by their first table's index.

    A file of PARTITION_BYTES or more is a partition of its own, and smaller files share one until it is that large.
    """
    starts, fill = [], 1.0
    for index, (table, _) in enumerate(tables):
        is_plain_text = table.layout.delimiter and not table.layout.gzip
        size = table.path.stat().st_size / PARTITION_BYTES["text" if is_plain_text else "parquet"]
        if fill >= 1 or size >= 1:
            starts.append(index)
            fill = 0
        fill += size
    return {start: group_tables(tables[start:end]) for start, end in pairwise([*starts, len(tables)])}
