"""Decides which tables are the log: its lines, their orders, and the persons behind per-order customer ids."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import islice

from hmrec.inputs import column_aliases as aliases
from hmrec.inputs.inference.error_messages import create_ambiguous_log_error, create_missing_column_error
from hmrec.inputs.inference.inventory import Inventory
from hmrec.inputs.inference.joins import Join, find_orders, holds_orders_of, propose_order_joins, propose_order_keys
from hmrec.inputs.inference.series import Series, have_similar_paths
from hmrec.inputs.inference.verification import profile_candidates, verify_role
from hmrec.inputs.readers.headers import TIME, has_role_name, normalize_name, strip_unit
from hmrec.schema import REQUIRED_ROLES


@dataclass(frozen=True)
class LogTables:
    lines: list[Series]
    """One series for each header."""
    join: Join | None
    """From the first series of `lines` to its orders."""
    orders: list[Series]
    """The target of `join`, and the series that have its columns in another order."""
    others: list[Series]
    """The series of the source that are neither."""
    persons: list[Series] = field(default_factory=list)
    """The series that map the log's customer ids, which differ in each order, to lasting ids."""

    @property
    def submission(self) -> list[Series]:
        """Kaggle's sample_submission.csv, which names customers."""
        named = [series for series in self.others if series.name.startswith("sample_submission")]
        return [series for series in named if series.has_roles("customer")]

    @property
    def status_tables(self) -> list[Series]:
        """The lookup tables, such as order_statuses, that name the codes of a status column."""
        named = [series for series in self.others if series.is_named_exactly(aliases.STATUS_TABLE_NAME)]
        return named if any(series.has_roles("status") for series in self.lines + self.orders) else []

    def find_column(self, role: str) -> tuple[Series, str]:
        """Return the first series that has the required `role`, and its column. A lasting id comes first."""
        if role == "customer" and self.persons:
            return self.persons[0], self.persons[0].roles["person"]
        return next((series, series.roles[role]) for series in self.lines + self.orders if role in series.roles)


def classify_log(inventory: Inventory) -> LogTables:
    if query := inventory.given.get("log"):
        log = LogTables([query], None, [], [series for series in inventory.series if not _has_lines(series)])
    else:
        log = _find_lines_and_orders(inventory)
    given_customers = [series for kind, series in inventory.given.items() if kind == "customers"]
    return replace(log, persons=_find_persons(log.lines[:1] + log.orders[:1], log.others + given_customers))


def _find_lines_and_orders(inventory: Inventory) -> LogTables:
    order_candidates = inventory.find_pinned("orders")
    order_candidates = inventory.series if order_candidates is None else order_candidates
    lines = _choose_lines(inventory.find_pinned("log") or inventory.series, order_candidates)
    join = find_orders(lines[0], [series for series in order_candidates if series not in lines])
    orders = [series for series in order_candidates if join and _is_same_table(series, join.target)]
    others = [series for series in inventory.series if series not in lines + orders]
    for series in others:
        _check_not_damaged(series, lines[:1] + orders[:1])
    if not (join or _is_complete(lines[0])):
        for file, error in inventory.errors.items():
            if aliases.ORDERS_NAME.search(file.stem.lower()):
                raise error
    return LogTables(lines, join, orders, others)


def _choose_lines(candidates: Sequence[Series], order_candidates: Sequence[Series]) -> list[Series]:
    """Return the series that pass as lines or, failing any, the likeliest, whose roles may match loosely."""
    proposed = [
        series
        for series in candidates
        if series.has_roles("article")
        and not series.is_named_as_non_log()
        and (_is_complete(series) or propose_order_joins(series, order_candidates))
    ]
    proposed = proposed or [series for series in candidates if _is_complete(series)]
    for series in proposed:
        profile_candidates(series)
    verified = [series for series in proposed if verify_role(series, "article")]
    verified = [series for series in verified if _is_complete(series) or find_orders(series, order_candidates)]
    lines = [candidate for candidate in verified if not any(_is_redundant(candidate, other) for other in verified)]
    lines = [series for series in lines if not aliases.SECONDARY_NAME.search(series.name)] or lines
    complete = [series for series in lines if _is_complete(series)]
    if any(aliases.ORDERS_NAME.search(series.table.title) for series in complete):
        lines = complete
    sheet_names = {series.name for series in lines if series.table.sheet and series.table.file == lines[0].table.file}
    has_rivals = len(complete) < len(lines) and (complete or len({series.name for series in lines}) > 1)
    if len(sheet_names) > 1 or has_rivals:
        raise create_ambiguous_log_error(lines)
    if lines:
        return lines
    best_candidate = max(candidates, key=lambda series: _rank_as_lines(series, order_candidates))
    return [series for series in candidates if _is_same_table(series, best_candidate)]


def _is_redundant(series: Series, other: Series) -> bool:
    """Return True if `series` has the orders of the lines `other`, or is a view of them."""
    if series is other:
        return False
    may_be_view = series.table.sheet and other.name != series.name and other.name in series.name
    if may_be_view and any(
        join.compute_statistics().coverage == 1 for join in islice(propose_order_keys(series, other), 1)
    ):
        return True
    return _is_complete(series) and holds_orders_of(series, other)


def _rank_as_lines(series: Series, order_candidates: Sequence[Series]) -> tuple[int, ...]:
    """Return a sort key: named as no other kind, then the most signs of a log, then the most signs of lines."""
    title, names = series.table.title, [strip_unit(column) for column in series.table.columns]
    orders = [join.target for join in propose_order_joins(series, order_candidates)][:1]
    supplied_roles = {role for role in REQUIRED_ROLES for member in (series, *orders) if member.has_roles(role)}
    loose_roles = {role for role, pattern in aliases.LOOSE_NAMES.items() if any(map(pattern.search, names))}
    patterns = (aliases.ORDERS_NAME, aliases.LINES_NAME, aliases.CUSTOMERS_NAME, aliases.OTHER_RECORDS)
    is_orders, is_lines, is_customers, is_other_record = (bool(pattern.search(title)) for pattern in patterns)
    is_other_kind = series.is_named_as_non_log() or (is_customers and not is_orders)
    name_score = is_orders + is_lines
    sign_count = sum(map(series.has_roles, ("article", "quantity", "price"))) - is_other_record
    has_times = any(TIME.match(cell) for row in series.table.head for cell in row)
    size = series.table.path.stat().st_size
    return not is_other_kind, len(supplied_roles | loose_roles) + name_score, name_score, sign_count, has_times, size


def _is_complete(series: Series) -> bool:
    return series.has_roles(*REQUIRED_ROLES)


def _has_lines(series: Series) -> bool:
    return series.has_roles("article", "order") or series.has_roles("article", "customer")


def _is_same_table(series: Series, other: Series) -> bool:
    is_same_kind = not (series.table.sheet or series.is_named_as_non_log()) or series.name == other.name
    return is_same_kind and series.has_same_columns(other)


def _check_not_damaged(series: Series, used: Sequence[Series]) -> None:
    """Raise DataError if `series` resembles a file of `used` but lacks a role: ignoring it would lose purchases."""
    if series.table.sheet or series.is_named_as_non_log():
        return
    for reference in used:
        names, reference_names = (set(map(normalize_name, each.table.columns)) for each in (series, reference))
        has_similar_header = len(names & reference_names) > max(2, len(names | reference_names) / 2)
        has_similar_path = have_similar_paths(series.table.file, reference.table.file)
        missing = [role for role in REQUIRED_ROLES if reference.has_roles(role) and not series.has_roles(role)]
        if has_similar_path and not missing and series.has_roles("article") and not verify_role(series, "article"):
            missing = ["article"]
        if missing and (has_similar_header or has_similar_path):
            raise create_missing_column_error(series, missing)


def _find_persons(log_series: Sequence[Series], candidates: Sequence[Series]) -> list[Series]:
    """Return the `candidates` that have the log's customer id and a lasting id, with the roles `_id` and `person`."""
    is_overridden = not all(has_role_name(name, "person") for name in log_series[0].overrides.get("customer", ()))
    if is_overridden or any(has_role_name(name, "person") for series in log_series for name in series.table.columns):
        return []
    ids = [column for series in log_series for column in series.propose_columns("customer")[:1]]
    for series in candidates:
        person = next((name for name in series.table.columns if has_role_name(name, "person")), None)
        if person and (key := series.find_column(*ids)):
            series.roles = {"_id": key, "person": person}
    return [series for series in candidates if "person" in series.roles]
