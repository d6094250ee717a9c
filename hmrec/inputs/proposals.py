"""Proposes columns for a role, and a kind for a table, from names alone."""

import re
from collections.abc import Collection, Mapping, Sequence
from functools import lru_cache

from hmrec.errors import DataError
from hmrec.inputs import column_aliases as aliases
from hmrec.inputs.months import remove_months
from hmrec.inputs.readers.headers import find_columns, has_role_name, matches_tier, normalize_name, strip_unit
from hmrec.inputs.readers.table import Table
from hmrec.inputs.shop_systems import detect_system
from hmrec.schema import REQUIRED_ROLES

type Ranking = list[list[str]]
"""Columns in groups that fit a role equally well, best first."""

CLOCK = re.compile(r"\d\d?:\d\d(:\d\d(\.\d+)?)?\s*([AaPp][Mm])?")
POSITION = re.compile(r"[#$]?(\d+)")


class Header:
    """The name and the column names of `table`. `overrides` is the setting `columns`."""

    def __init__(self, table: Table, overrides: Mapping[str, tuple[str, ...]] | None = None) -> None:
        self.table, self.overrides = table, overrides or {}
        self.name, self.system = normalize_title(table.title), detect_system(table.columns)
        items = self.find_column("items")
        self.nested_roles = {role: f"{items}.{field}" for role, field in self.system.nested.items() if items}
        """The roles that the shop system keeps inside the column `items`."""

    def find_columns(self, *names: str) -> list[str]:
        """Return the column for each of `names`, which may be positions if the table has no header."""
        if not self.table.has_header:
            names = tuple(f"column{match[1]}" if (match := POSITION.fullmatch(name)) else name for name in names)
        return find_columns(self.table.columns, names)

    def find_column(self, *names: str) -> str | None:
        return next(iter(self.find_columns(*names)), None)

    def is_disabled(self, role: str) -> bool:
        return role in self.overrides and not any(self.overrides[role])

    def is_overridden(self, role: str) -> bool:
        """Return True if the settings turn `role` off or name one of these columns for it."""
        return self.is_disabled(role) or bool(self.find_columns(*self.overrides.get(role, ())))

    def rank_columns(self, role: str, taken: Collection[str] = ()) -> Ranking:
        """Rank the columns whose names fit `role`, except those in `taken`."""
        if self.is_overridden(role):
            return [[column] for column in self.find_columns(*self.overrides[role])]
        excluded = {*taken, self.find_clock_column() if role == "time" else None}
        if role not in REQUIRED_ROLES:
            excluded.update(self.find_columns(*(name for names in self.overrides.values() for name in names)))
        preferred = self.system.names.get(role, ())
        if role in self.overrides or all(self.find_column(aliases.STANDARD[required]) for required in REQUIRED_ROLES):
            preferred = (aliases.STANDARD.get(role, role), *preferred)
        return filter_ranking(_match_aliases(self.table.columns, role, preferred), set(self.table.columns) - excluded)

    def propose_columns(self, role: str, taken: Collection[str] = ()) -> list[str]:
        return [column for group in self.rank_columns(role, taken) for column in group]

    def propose_column(self, role: str, taken: Collection[str] = ()) -> str | None:
        return next(iter(self.propose_columns(role, taken)), None)

    def has_roles(self, *roles: str) -> bool:
        return all(self.rank_columns(role) or role in self.nested_roles for role in roles)

    def require_single_column(self, role: str, columns: Sequence[str]) -> str | None:
        if len(columns) > 1:
            raise DataError(
                f"{self.table.label}: the {role} could be the column {' or '.join(map(repr, columns))}. "
                f'Say which, as in --column "{role}={columns[0]}".'
            )
        return columns[0] if columns else None

    def find_id_column(self, role: str) -> str | None:
        """Return the column ROLE_id, as in hmrec's own exports, or else the one best alias of `role`."""
        return self.find_column(f"{role}_id") or self.require_single_column(role, [*self.rank_columns(role), []][0])

    def find_clock_column(self) -> str | None:
        """Return the column that holds only a time of day, if any."""
        for column in self.table.columns:
            values = self.table.get_values(column) if has_role_name(column, "clock") else []
            if 2 * sum(bool(CLOCK.fullmatch(value)) for value in values) > len(values):
                return column
        return None

    def is_referenced_by(self, foreign_key: str) -> bool:
        """Return True if `foreign_key` is named after this table, as order_id is after orders.csv."""
        words = dict.fromkeys(self.name.split("_"))  # Odoo's product_id refers to product_product
        return normalize_name(foreign_key) == normalize_name("".join(words)).removesuffix("s") + "id"

    def is_named_exactly(self, pattern: re.Pattern[str]) -> bool:
        """Return True if the title says no more than `pattern` does: `products`, but not `products_to_hide`."""
        return bool(re.fullmatch(rf"((w[pc]|raw|stg|dim|tbl)_)*({pattern.pattern})(ue)?s?(_lookup)?", self.table.title))

    def is_named_as_non_log(self) -> bool:
        """Return True if the title or the shop system says that this table is not the log."""
        title = self.table.title
        is_dimension = self.is_named_exactly(aliases.CATALOGUE_NAME) or self.is_named_exactly(aliases.CUSTOMERS_NAME)
        may_be_lines = aliases.LINES_NAME.search(title) and (self.has_roles("order") or not self.has_roles("name"))
        is_other_record = self.system.has_no_lines or aliases.NOT_PURCHASES.search(title)
        return bool(is_other_record or (is_dimension and not may_be_lines))


def filter_ranking(ranking: Ranking, allowed: Collection[str]) -> Ranking:
    return [remaining for group in ranking if (remaining := [column for column in group if column in allowed])]


@lru_cache(maxsize=1024)
def _match_aliases(columns: tuple[str, ...], role: str, preferred: tuple[str, ...]) -> Ranking:
    groups, remaining = [], list(columns)
    for normalize in (normalize_name, strip_unit):
        for tier in (*map(aliases.make_tier, preferred), *aliases.NAMES[role]):
            if matches := [column for column in remaining if matches_tier(normalize(column), tier)]:
                groups.append(matches)
                remaining = [column for column in remaining if column not in matches]
    return groups


def normalize_title(title: str) -> str:
    """Return a table's name without numbers and months: `order_items` for `Order items March 2024`."""
    return re.sub(r"[\W\d_]+", "_", remove_months(title.lower())).strip("_")
