"""Proposes joins by names and verifies them by values: the key must be unique, and must cover the foreign key."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from hmrec.inputs.column_aliases import ID_NAME, LINES_NAME, ORDERS_NAME, OTHER_RECORDS, ROW_IDS
from hmrec.inputs.inference.series import Series
from hmrec.inputs.inference.verification import verify_role
from hmrec.inputs.readers.headers import normalize_name
from hmrec.schema import LOG_ROLES, REQUIRED_ROLES

MIN_COVERAGE = 0.9


@dataclass(frozen=True)
class JoinStatistics:
    """How the sampled rows of a source match all rows of a target. See probes/_join.sql."""

    coverage: float
    rows_per_id: float
    rows_per_key: float
    conflict_share: float
    customer_mismatch_share: float
    agreement_share: float
    has_small_integers: bool


@dataclass(frozen=True)
class Join:
    source: Series
    foreign_key: str
    target: Series
    key: str

    def compute_statistics(self) -> JoinStatistics:
        def get_columns(series: Series, key: str) -> dict[str, str | None]:
            series.load_tables()
            return {"id": key} | {role: series.propose_column(role) for role in ("customer", "time")}

        source = self.source.select_texts(get_columns(self.source, self.foreign_key))
        target = self.target.select_texts(get_columns(self.target, self.key), is_sample=False)
        return JoinStatistics(*self.target.run_probe("join", source=source, target=target)[0])

    def is_shadowed(self, candidates: Sequence[Series]) -> bool:
        """Return True if the key is a bare `id`, and the foreign key is named after another of `candidates`."""
        if normalize_name(self.key) not in ROW_IDS or self.target.is_referenced_by(self.foreign_key):
            return False
        return any(series.is_referenced_by(self.foreign_key) and series.find_column(*ROW_IDS) for series in candidates)


def propose_order_joins(lines: Series, candidates: Sequence[Series]) -> list[Join]:
    """Return the joins, best first, to tables whose names promise what `lines` lack: a customer, time or status."""
    missing = [role for role in ("customer", "time") if set(lines.propose_columns(role)) <= set(lines.rejections)]

    def rank_target(target: Series) -> tuple[int, bool, bool, int]:
        supplied_count = sum(target.has_roles(role) for role in missing)
        is_named = bool(ORDERS_NAME.search(target.table.title))
        return supplied_count, is_named, target.has_roles("status"), -len(target.table.title)

    def is_useful(target: Series) -> bool:
        supplied_count, is_named, has_status, _ = rank_target(target)
        if "orders" in lines.settings.tables and target.has_name(lines.settings.tables["orders"]):
            return True
        if OTHER_RECORDS.search(target.table.title):
            return False
        if missing:
            return bool(supplied_count or is_named)
        return is_named and has_status and not lines.has_roles("status")

    targets = sorted(filter(is_useful, candidates), key=rank_target, reverse=True)
    joins = [join for target in targets if target is not lines for join in propose_order_keys(lines, target)]
    # Beside purchase_orders.csv, a purchase_order_id is not the id of orders.csv.
    return [join for join in joins if not join.is_shadowed(candidates)]


def propose_order_keys(lines: Series, orders: Series) -> Iterator[Join]:
    """Yield the pairs of columns whose names agree, best first."""
    is_named_as_lines = bool(LINES_NAME.search(lines.table.title))
    may_be_orders = is_named_as_lines and orders.has_roles("customer", "time")
    stem = (orders.name.rpartition("_")[2].removesuffix("s") if may_be_orders else "") or "order"
    foreign_keys = _propose_order_ids(lines, stem)
    if pinned := orders.find_columns(lines.settings.joins.get("orders", "")):
        same = [column for column in foreign_keys if orders.find_columns(column) == pinned]
        for column in (same or foreign_keys or lines.find_columns(*pinned))[:1]:
            yield Join(lines, column, orders, pinned[0])
        return
    is_named = bool(ORDERS_NAME.search(orders.table.title))
    if is_named and is_named_as_lines and not foreign_keys:  # any column that both have, such as `document`
        taken = [*lines.find_columns(*ROW_IDS), *(name for role in LOG_ROLES for name in lines.propose_columns(role))]
        for column in (column for column in lines.table.columns if column not in taken):
            yield from (Join(lines, column, orders, key) for key in orders.find_columns(column))
    for column in foreign_keys:
        yield from (Join(lines, column, orders, key) for key in orders.find_columns(column))
    row_ids, order_ids = orders.find_columns(*ROW_IDS), _propose_order_ids(orders, stem)
    for column in foreign_keys[:2]:
        name = normalize_name(column)
        if is_named or (may_be_orders and stem in name):
            # A line's order_id is the order's id, and its order_number is the order's number.
            keys = row_ids + order_ids if ID_NAME.search(name) else order_ids + row_ids
            yield from (Join(lines, column, orders, key) for key in keys if key not in orders.find_columns(column))


def _propose_order_ids(series: Series, stem: str) -> list[str]:
    """Return the aliases of the order, then names such as amazon_order_id, or ticket_id for the `stem` ticket."""
    columns = series.propose_columns("order")
    if series.is_overridden("order"):
        return columns
    taken = {*columns, *(column for role in REQUIRED_ROLES for column in series.propose_columns(role))}
    pattern = re.compile(rf"(?!parent).*({ORDERS_NAME.pattern}|{re.escape(stem)})s?(id|no|nr|number|key|code|ref)")
    return columns + [
        name for name in series.table.columns if name not in taken and pattern.fullmatch(normalize_name(name))
    ]


def find_orders(lines: Series, candidates: Sequence[Series]) -> Join | None:
    """Return the first proposed join that passes, or else the best that lacks orders, which an audit then lists."""
    is_required = not all(verify_role(lines, role) for role in ("customer", "time"))
    partial_joins = []
    for join in propose_order_joins(lines, candidates):
        statistics, table = join.compute_statistics(), join.target.table
        has_lines = join.target.has_roles("article") and bool(verify_role(join.target, "article"))
        if has_lines and (statistics.rows_per_key > 1 or statistics.coverage < MIN_COVERAGE):
            continue
        is_pinned = bool(join.target.find_columns(lines.settings.joins.get("orders", "")))
        is_significant = statistics.agreement_share > 0.5 or (statistics.coverage and not statistics.has_small_integers)
        is_expected = is_required and lines.has_roles("order") and ORDERS_NAME.search(table.title)
        if statistics.conflict_share > 0.01 and not is_pinned:
            lines.rejections[table.label] = (
                f"{table.label} is not joined, because its column {join.key!r} has one id for different orders. To "
                f'take the first of each, use --set "joins.orders={join.key}".'
            )
        elif statistics.coverage >= MIN_COVERAGE:
            return join
        elif is_pinned or is_significant or is_expected:
            partial_joins.append((statistics.coverage, join))
    return max(partial_joins, key=lambda pair: pair[0])[1] if partial_joins else None


def holds_orders_of(orders: Series, lines: Series) -> bool:
    """Return True if `orders` has one row for each order that `lines` has in several rows."""
    for join in propose_order_keys(lines, orders):
        statistics = join.compute_statistics()
        is_summary = statistics.rows_per_key == 1 < statistics.rows_per_id and statistics.coverage >= MIN_COVERAGE
        is_order_id = join.key in orders.propose_columns("order") or orders.is_referenced_by(join.foreign_key)
        if is_summary and (statistics.agreement_share > 0.5 or (is_order_id and not lines.has_roles("time"))):
            return True
    return False
