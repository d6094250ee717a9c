"""Assigns the roles of the log's columns, over all its files at once."""

from collections.abc import Sequence
from itertools import pairwise, permutations, product

from hmrec.errors import DataError
from hmrec.inputs.inference.classification import LogTables
from hmrec.inputs.inference.error_messages import create_missing_column_error
from hmrec.inputs.inference.joins import Join, propose_order_keys
from hmrec.inputs.inference.series import Series
from hmrec.inputs.inference.verification import classify_ids, profile_candidates, verify_loose_names, verify_role
from hmrec.inputs.proposals import Ranking, filter_ranking
from hmrec.inputs.readers.headers import TIME, normalize_name
from hmrec.inputs.readers.table import Table, format_names
from hmrec.schema import REQUIRED_ROLES

MARK_ROLES = ("cancelled_mark", "refunded_mark")
FLAG_SHARES = {"test_mark": (0, 0.1), "valid_mark": (0.5, 1)}
"""The range of the share of true values. A column `test` with more of them splits a data set or an experiment."""
FLAG_VALUES = {"1": True, "t": True, "true": True, "y": True, "yes": True}
FLAG_VALUES |= {"0": False, "f": False, "false": False, "n": False, "no": False}
LINE_ROLES = ("order", "channel", "cancelled_quantity", "refunded_quantity")


def assign_log_roles(log: LogTables, catalogues: Sequence[Series]) -> None:
    """Assign all roles but the event, the statuses and the catalogue's. `catalogues` break a tie between articles."""
    for role in REQUIRED_ROLES:
        rankings = {series: verify_role(series, role) for series in log.lines}
        # Columns that pass in every series win, so that all files have ids of one kind.
        names = [{normalize_name(name) for group in ranking for name in group} for ranking in rankings.values()]
        common = set.intersection(*names)
        for series, ranking in rankings.items():
            shared = filter_ranking(ranking, [name for name in series.table.columns if normalize_name(name) in common])
            _assign_best_column(series, role, shared or ranking, catalogues if role == "article" else ())
    for series in log.lines:
        for role in ("quantity", "price"):
            _assign_best_column(series, role, verify_role(series, role, series.roles.values()))
        _assign_by_name(series, LINE_ROLES + MARK_ROLES)
        _assign_status_substitutes(series)
    if log.join:
        _assign_order_roles(log, log.join)
    for series in log.lines:
        _assign_missing_roles(series, log)
    for series in log.lines + log.orders:
        clock, time = series.find_clock_column(), series.roles.get("time")
        if clock and time and time != clock and ":" not in "".join(series.table.get_values(time)):
            series.roles["clock"] = clock
    for role in ("customer", "article"):
        for first, second in pairwise(series for series in log.lines if role in series.roles):
            _check_same_ids(first, second, role)


def _assign_best_column(series: Series, role: str, ranking: Ranking, catalogues: Sequence[Series] = ()) -> None:
    """Assign the first column of `ranking`. Raise DataError if two are equally good and have different values."""
    columns = ranking[0] if ranking else []
    if len(columns) > 1:
        columns = _find_catalogue_keys(columns, catalogues) or columns
        first, *rest = series.profile_columns(columns).values()
        if first.filled_count and all(profile == first for profile in rest):
            columns = columns[:1]
    if role == "time" and len(columns) == 2:
        columns = [name for name, other in permutations(columns) if _adds_clock(series.table, name, other)] or columns
    if column := series.require_single_column(role, columns):
        series.roles[role] = column


def _find_catalogue_keys(columns: Sequence[str], catalogues: Sequence[Series]) -> list[str]:
    """Return the `columns` that are unique in one of `catalogues`, or else those that one of them has."""
    listed, unique = [], []
    for name, catalogue in product(columns, catalogues):
        if key := catalogue.find_column(name):
            profile = catalogue.profile_column(key)
            listed.append(name)
            unique += [name] if profile.distinct_count == profile.filled_count > 0 else []
    return list(dict.fromkeys(unique or listed))


def _adds_clock(table: Table, column: str, day_column: str) -> bool:
    """Return True if `column` has the days of `day_column`, each followed by a time of day."""
    pairs = list(zip(table.get_values(column), table.get_values(day_column), strict=False))
    return bool(pairs) and all(time.startswith(day) and time != day for time, day in pairs)


def _assign_by_name(series: Series, roles: Sequence[str]) -> None:
    for role in roles:
        column = series.propose_column(role, series.roles.values())
        if not column or (role in MARK_ROLES and series.is_disabled("status")):
            continue
        # A date that most rows have, such as a rental's return date, marks no refund.
        dates = [value for value in series.table.get_values(column) if TIME.match(value) and value[:4] != "0000"]
        if role != "refunded_mark" or 2 * len(dates) <= len(series.table.head):
            series.roles[role] = column


def _assign_status_substitutes(series: Series) -> None:
    """Assign the flags of test and invalid orders and, where there is no status, the refunded amount."""
    if series.is_disabled("status"):
        return
    for role, (min_share, max_share) in FLAG_SHARES.items():
        if column := series.propose_column(role, series.roles.values()):
            profile = series.profile_column(column)
            flags = [(FLAG_VALUES.get(value.lower()), count) for value, count in profile.values.items()]
            true_share = sum(count for flag, count in flags if flag) / max(profile.row_count, 1)
            if all(flag is not None for flag, _ in flags) and min_share <= true_share <= max_share:
                series.roles[role] = column
    if "price" in series.roles and not series.has_roles("status"):
        _assign_by_name(series, ["refunded_amount"])


def _assign_order_roles(log: LogTables, join: Join) -> None:
    """Give the orders the roles that some lines lack, and give both sides the key of the join."""

    def has_gaps(series: Series, role: str) -> bool:
        profile = role in series.roles and series.profile_column(series.roles[role])
        return not profile or profile.filled_count < profile.row_count

    # Two tables may number their customers differently, as WooCommerce's do.
    lacks_customer = any("customer" not in series.roles for series in log.lines)
    has_same_customers = lacks_customer or join.compute_statistics().customer_mismatch_share <= 0.01
    for orders in log.orders:
        profile_candidates(orders)
        for role in ("customer", "time") if has_same_customers else ("time",):
            if any(has_gaps(series, role) for series in log.lines):
                _assign_best_column(orders, role, verify_role(orders, role))
        _assign_by_name(orders, ("channel", *MARK_ROLES))
        _assign_status_substitutes(orders)
        orders.roles["order"] = join.key
    for series in log.lines:
        proposed = [proposal.foreign_key for proposal in propose_order_keys(series, join.target)]
        if foreign_key := series.find_column(join.foreign_key, *proposed):
            series.roles["order"] = foreign_key


def _assign_missing_roles(lines: Series, log: LogTables) -> None:
    """Assign a missing role to the only column that resembles it in name and values, or raise DataError."""
    orders = log.orders[0] if log.orders and "order" in lines.roles else lines
    missing = []
    for role in (role for role in REQUIRED_ROLES if role not in lines.roles | orders.roles):
        series = lines if role == "article" else orders
        columns = verify_loose_names(series, role)
        if len(columns) != 1 or series.rejections:
            missing.append(role)
            continue
        for member in log.orders if series in log.orders else [series]:
            member.roles[role] = columns[0]
        series.sources.notices.append(
            f"{series.table.label}: {columns[0]!r} is the only column that can be the {role}. "
            f"To use another, name it with --column {role}=NAME."
        )
    if missing:
        advice = []
        if not log.join and lines.has_roles("order"):
            advice.append("If orders and their lines are in two files, give both.")
        if names := sorted({series.name for series in log.others if series.name}):
            advice.append(f"If the log is another table ({format_names(names, 10)}), use --set tables.log=NAME.")
        raise create_missing_column_error(lines if "article" in missing else orders, missing, *advice)


def _check_same_ids(first: Series, second: Series, role: str) -> None:
    """Raise DataError if two series have ids of different kinds, such as numbers and names, and none in common."""
    if role in first.overrides or first.system.nested or second.system.nested:
        return
    columns = first.roles[role], second.roles[role]
    profiles = first.profile_column(columns[0]), second.profile_column(columns[1])
    if min(profile.distinct_count for profile in profiles) < 5 or set(profiles[0].values) & set(profiles[1].values):
        return
    kinds, examples = list(map(classify_ids, profiles)), [next(iter(profile.values)) for profile in profiles]
    if kinds[0] != kinds[1] or (role == "article" and normalize_name(columns[0]) != normalize_name(columns[1])):
        raise DataError(
            f"{first.table.label} and {second.table.label} have no {role} in common: the column {columns[0]!r} "
            f"has {kinds[0]} such as {examples[0]!r}, and {columns[1]!r} has {kinds[1]} such as {examples[1]!r}. "
            f'Give only one of them as the source or, if they are one log, use --column "{role}={columns[0]}".'
        )
