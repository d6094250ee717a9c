"""Finds the log's event and status columns, and classifies their values."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TypedDict

from hmrec.errors import DataError
from hmrec.inputs.column_aliases import BARE_STATUS, NAMES, OTHER_SUBJECTS, ROW_IDS
from hmrec.inputs.inference.series import Profile, Series
from hmrec.inputs.proposals import Header
from hmrec.inputs.readers.headers import has_role_name, is_known_column, matches_tier, normalize_name

MAX_DISTINCT = 30
"""A column with more distinct values holds events or statuses only if its name says so."""
BROWSING = {"view", "cart", "wish"}
NOT_COUNTED = {"cancelled", "failed", "unfinished", "returned"}

type Kinds = Mapping[str, str | None]
type CountsByKind = defaultdict[str, Counter[str]]
"""The row count of each value, by the value's kind."""


class Outcomes(TypedDict):
    events: dict[str, list[str]]
    statuses: dict[str, list[str]]
    """The values of each kind."""


@dataclass(frozen=True)
class ClassifiedColumn(Profile):
    name: str
    events: Kinds
    statuses: Kinds
    """The `event_kind` and the `status_kind` of each value."""

    def get_known_share(self, kinds: Kinds) -> float:
        return sum(count for value, count in self.values.items() if kinds[value]) / max(self.filled_count, 1)

    def has_any(self, values: Iterable[str]) -> bool:
        return any(_is_among(value, values) for value in self.values)

    @property
    def has_numeric_codes(self) -> bool:
        return 1 < self.distinct_count <= MAX_DISTINCT and all(map(str.isdigit, self.values))


def assign_outcome_roles(lines: Sequence[Series], orders: Sequence[Series], lookups: Sequence[Series]) -> Outcomes:
    """Assign the roles event, status and second_status, and return the values that those columns have.

    `lookups` are the tables that name status codes.
    """
    events: CountsByKind = defaultdict(Counter)
    statuses: CountsByKind = defaultdict(Counter)
    settings = lines[0].settings
    for series in (*lines, *orders):
        names = [name for name in propose_outcome_columns(series) if name not in series.roles.values()]
        columns = _classify_values(series, series.profile_columns(names), lookups)
        if series.sample_tables() != series.tables:
            likely = [column.name for column in columns if _is_worth_scanning(series, column)]
            if likely:
                columns = _classify_values(series, series.profile_columns(likely, is_sample=False), lookups)
        if event := _choose_event(series, columns) if series in lines else None:
            series.roles["event"] = event.name
            for value, count in event.values.items():
                events[_get_event_kind(event, value, settings.purchase_events)][value] += count
        chosen = _choose_statuses(series, [column for column in columns if column is not event])
        for role, status in zip(("status", "second_status"), chosen, strict=False):
            series.roles[role] = status.name
            for value, count in status.values.items():
                statuses[_get_status_kind(status, value, settings.purchase_statuses)][value] += count
    _check_purchases(lines, events, statuses)
    lines[0].sources.notices.extend(_list_notices(events, statuses))
    statuses["cancelled"] += statuses["failed"]
    return {
        "events": {kind: sorted(events[kind]) for kind in ("purchase", "return", *sorted(BROWSING))},
        "statuses": {kind: sorted(statuses[kind]) for kind in sorted(NOT_COUNTED)},
    }


def _check_purchases(lines: Sequence[Series], events: CountsByKind, statuses: CountsByKind) -> None:
    """Raise DataError if no value is known as a purchase."""
    label, settings = lines[0].table.label, lines[0].settings
    if events and "purchase" not in events and all("event" in series.roles for series in lines):
        raise DataError(
            f"{label}: the column {lines[0].roles['event']!r} holds events, and none is known as a purchase: "
            f"{_format_counts(events, *events)}. Name those that are, as in --set purchase_events=VALUE. "
            "If every row is a purchase, use --column event= instead."
        )
    for role, setting, counts in (("event", "purchase_events", events), ("status", "purchase_statuses", statuses)):
        if getattr(settings, setting) and not counts:
            raise DataError(f"{label} has no column with the values of {setting}. Name it with --column {role}=NAME.")


def _list_notices(events: CountsByKind, statuses: CountsByKind) -> Iterable[str]:
    if others := sorted(set(events) - {"purchase"}):
        yield (
            f"Events counted as purchases: {_format_counts(events, 'purchase') or 'none'}. Not counted: "
            f"{_format_counts(events, *others)}. The setting purchase_events names others."
        )
    if statuses:
        groups = {
            "Statuses counted": _format_counts(statuses, "counted") or "none",
            "Not counted": _format_counts(statuses, "cancelled", "failed", "unfinished"),
            "Returns": _format_counts(statuses, "returned"),
        }
        sentences = [f"{label}: {text}." for label, text in groups.items() if text]
        yield f"{' '.join(sentences)} The setting purchase_statuses names others."


def _format_counts(counts_by_kind: CountsByKind, *kinds: str) -> str:
    counts = sum((counts_by_kind[kind] for kind in kinds), Counter[str]()).most_common()
    more = f" and {len(counts) - 12} more" if len(counts) > 12 else ""
    return ", ".join(f"{value[:60]!r} ({count:,})" for value, count in counts[:12]) + more


def _is_among(value: str, values: Iterable[str]) -> bool:
    return value.casefold() in map(str.casefold, values)


def _propose_by_name(series: Series) -> list[str]:
    return [column for role in ("event", "bought_mark", "status") for column in series.propose_columns(role)]


def propose_outcome_columns(series: Series) -> list[str]:
    """Return the columns that are named as an event or a status, or have an unknown name and a few short words."""
    heads = {name: set(series.table.get_values(name)) for name in series.table.columns if not is_known_column(name)}
    categorical = [
        name
        for name, values in heads.items()
        if 0 < len(values) <= 12 and all(re.fullmatch(r"[^\W\d][^\d@]{1,50}\d?", value) for value in values)
    ]
    return list(dict.fromkeys(_propose_by_name(series) + categorical))


def _classify_values(
    series: Series, profiles: Mapping[str, Profile], lookups: Sequence[Series]
) -> list[ClassifiedColumn]:
    proposed = _propose_by_name(series)
    names = [name for name, profile in profiles.items() if profile.distinct_count <= MAX_DISTINCT or name in proposed]
    values = sorted({value for name in names for value in profiles[name].values})
    labels = _read_status_labels(series, lookups) if any(map(str.isdigit, values)) else {}
    texts = [labels.get(value, value) for value in values]
    rows = series.run_probe("value_kinds", values=values, labels=texts) if values else []
    columns = []
    for name in names:
        own_rows, is_mark = [row for row in rows if row[0] in profiles[name].values], has_role_name(name, "bought_mark")
        events = {value: marked_event if is_mark else event for value, event, marked_event, _ in own_rows}
        statuses = {value: status for value, _, _, status in own_rows}
        columns.append(ClassifiedColumn(**vars(profiles[name]), name=name, events=events, statuses=statuses))
    return columns


def _read_status_labels(series: Series, lookups: Sequence[Series]) -> dict[str, str]:
    """Return the label of each status code, from the first of `lookups` that has both."""
    for lookup in lookups:
        key = lookup.find_column(*series.propose_columns("status"), *ROW_IDS, "status_id", "id_order_state")
        label = lookup.find_column("status_name", "label") or lookup.propose_column("name")
        if key and label:
            return dict(lookup.run_probe("labels", rows=lookup.select_texts({"code": key, "label": label})))
    return {}


def _is_worth_scanning(series: Series, column: ClassifiedColumn) -> bool:
    """Return True if the sampled values or the settings suggest an event or status column."""
    has_events = column.get_known_share(column.events) > 0.1 or "purchase" in column.events.values()
    has_statuses = column.get_known_share(column.statuses) > 0.5
    is_configured = bool(series.settings.purchase_events or series.settings.purchase_statuses)
    return has_events or has_statuses or is_configured or column.name in _propose_by_name(series)


def _choose_event(series: Series, columns: Sequence[ClassifiedColumn]) -> ClassifiedColumn | None:
    proposed, purchase_events = series.propose_columns("event"), series.settings.purchase_events
    if series.is_overridden("event"):
        return next((column for column in columns if column.name in proposed), None)
    passed = [
        column
        for column in columns
        if column.name not in series.find_columns(*series.overrides.get("status", ()))
        and (column.has_any(purchase_events) or _holds_events(column, is_proposed=column.name in proposed))
    ]
    # A column of nothing but purchases gives way to one with several kinds.
    return max(passed, key=lambda column: (column.has_any(purchase_events), column.distinct_count > 1), default=None)


def _holds_events(column: ClassifiedColumn, *, is_proposed: bool) -> bool:
    kinds, name = set(column.events.values()), normalize_name(column.name)
    if matches_tier(name, NAMES["event"][0]) or (column.has_numeric_codes and matches_tier(name, NAMES["event"][1])):
        return column.distinct_count > 1 or any(kinds)
    if has_role_name(name, "bought_mark"):
        return "purchase" in kinds and column.distinct_count <= 3
    has_statuses = any(kind == "counted" and not column.events[value] for value, kind in column.statuses.items())
    if (has_statuses and not kinds & BROWSING) or not (is_proposed or column.filled_count >= 0.9 * column.row_count):
        return False
    if "purchase" in kinds:
        is_categorical = 3 * column.distinct_count <= column.row_count and not OTHER_SUBJECTS.search(name)
        return is_proposed or len(kinds - {None}) > 1 or is_categorical
    sign_count = ("sale" in kinds) + is_proposed + bool(kinds & {*BROWSING, "return"})
    return sign_count > 1 and column.get_known_share(column.events) > 0.5


def _get_event_kind(column: ClassifiedColumn, value: str, purchase_events: Sequence[str]) -> str:
    kind = column.events[value] or "other"
    if _is_among(value, purchase_events) if purchase_events else kind in ("purchase", "sale"):
        return "purchase"
    return "other" if kind in ("purchase", "sale") else kind


def _choose_statuses(series: Series, columns: Sequence[ClassifiedColumn]) -> list[ClassifiedColumn]:
    """Return the order's status column, followed by any others that leave rows out, such as the payment's."""
    if series.is_disabled("status"):
        return []
    purchase_statuses, customer = series.settings.purchase_statuses, series.roles.get("customer")
    overridden = series.find_columns(*series.overrides.get("status", ()))
    proposed = Header(series.table).propose_columns("status")

    def holds_statuses(column: ClassifiedColumn) -> bool:
        kinds, name = set(column.statuses.values()), normalize_name(column.name)
        if column.name not in proposed:
            is_mixed = "counted" in kinds and bool(kinds & NOT_COUNTED)
            return is_mixed and column.get_known_share(column.statuses) >= 0.7 and not OTHER_SUBJECTS.search(name)
        if not matches_tier(name, BARE_STATUS) or "counted" in kinds or column.has_numeric_codes:
            return column.filled_count > 0
        if not kinds & NOT_COUNTED:
            return False
        return "customer" not in kinds or bool(customer and series.varies_within(column.name, customer))

    order = [*overridden, *proposed, *series.table.columns]
    columns = sorted(columns, key=lambda column: order.index(column.name))
    configured = [column for column in columns if column.name in overridden or column.has_any(purchase_statuses)]
    passed = configured + [column for column in columns if column not in configured and holds_statuses(column)]
    others = [] if purchase_statuses else passed[1:]
    return passed[:1] + [column for column in others if NOT_COUNTED & set(column.statuses.values())]


def _get_status_kind(column: ClassifiedColumn, value: str, purchase_statuses: Sequence[str]) -> str:
    if _is_among(value, purchase_statuses):
        return "counted"
    if (kind := column.statuses[value]) and kind in NOT_COUNTED:
        return kind
    return "cancelled" if purchase_statuses else "counted"
