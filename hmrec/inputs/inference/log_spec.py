"""Builds the part of the staging input that describes the log: its selects, and how their values are parsed."""

import re
from collections.abc import Sequence

from hmrec.engine.quoting import Query
from hmrec.engine.statements import render_template
from hmrec.inputs.inference.classification import LogTables
from hmrec.inputs.inference.dates import SWAPPED
from hmrec.inputs.inference.event_status import Outcomes, assign_outcome_roles
from hmrec.inputs.inference.formats import infer_formats
from hmrec.inputs.inference.series import Series
from hmrec.inputs.inference.verification import NULL_WORDS, PLACEHOLDER_ID, find_guest_accounts, list_guest_words
from hmrec.inputs.readers.file_groups import (
    FileGroup,
    MappedTable,
    group_tables,
    partition_tables,
    select_texts,
    union_all,
)
from hmrec.inputs.readers.headers import normalize_name
from hmrec.inputs.readers.table import Table
from hmrec.schema import CATALOGUE_ROLES

MAX_EXACT_INTEGERS = {"FLOAT": 2**24, "DOUBLE": 2**53}
PART_NUMBER = re.compile(r"(_\d+_\d+_\d+|0{6}\d{6}|\d{4}_part_\d+)(?=\.|$)")
"""How Snowflake, BigQuery and Redshift number the files of one unloaded table."""
ITEM_LISTS = {
    r"^(\d+) ?[×xX*] ": r"()(?:[,;|\n]| [+/&] )\s*(\d+ ?[×xX*] )",
    r" [×xX*] ?(\d+)$": r"( [×xX*] ?\d+)(?:[,;|\n]| [+/&] )\s*()",
    r" ?[(\[](?:[×x]|[Qq]ty:?)? ?(\d+)[)\]]$": r"(\d[)\]])(?:[,;|\n]| [+/&] )\s*()",
}
"""The patterns of the quantity in `2× Tee`, `Tee x 2` and `Tee (2)`, each with that of the delimiter between items."""
SWAP_NOTICE = (
    "A spreadsheet has taken the day for the month in the log's dates up to the 12th, and left the later ones as "
    "text. Day and month were swapped back."
)


class LogInput(Outcomes):
    log: Query
    """The rows of all files, with the columns of the model raw_log."""
    log_partitions: dict[int, Query]
    """The same rows in runs of files that are parsed and cached separately, by the index of their first file."""
    orders: Query
    persons: Query
    is_joined: bool
    needs_orders: bool
    """Some lines lack the customer or the time."""
    order_time_is_last: bool
    """The time is the last column in use, so a valid time proves that no field of the order has shifted."""
    about_orders: str
    fills_down: bool
    log_files: list[dict[str, object]]
    exports: list[int]
    """The export of each file. Equal rows within one export are distinct purchases."""
    may_overlap: bool
    store_column_count: int
    """How many of the leading fields of raw_log.origin name the store. The others are line ids."""
    described: list[str]
    """The catalogue's roles that the log has."""
    guest_words: list[str]
    blank_articles: list[str]
    date_formats: list[str]
    decimal_marks: dict[str, str]
    exact_up_to: dict[str, int | None]
    """For the customer and the article, the value above which ids merge because they are stored as floats."""


def build_log_input(log: LogTables, file_order: Sequence[str]) -> LogInput:
    """Return the log's part of `input`. `file_order` has the table labels in the order that breaks ties in time."""
    settings, sources = log.lines[0].settings, log.lines[0].sources
    indexes = {label: index for index, label in enumerate(file_order)}
    outcomes = assign_outcome_roles(log.lines, log.orders, log.status_tables)

    def map_tables(members: Sequence[Series]) -> list[MappedTable]:
        tables = [(table, series.roles) for series in members for table in series.tables]
        return sorted(tables, key=lambda mapped: indexes.get(mapped[0].label, 0))

    lines, orders = map_tables(log.lines), map_tables(log.orders)
    formats = infer_formats(lines + orders, settings, sources.reader)
    if SWAPPED[0] in formats.dates:
        sources.notices.append(SWAP_NOTICE)
    line_roles = dict.fromkeys(role for series in log.lines for role in series.roles)
    described = [role for role in line_roles if role.partition("_")[0] in CATALOGUE_ROLES]
    stores, line_ids = _list_common_columns(log.lines, "store"), _list_common_columns(log.lines, "line")
    item_patterns = {series.table.columns: _find_item_pattern(series) for series in log.lines}

    def select_group(group: FileGroup) -> Query:
        rows = group.select_log_rows(described, settings.timezone, formats.months, stores + line_ids)
        if pattern := item_patterns.get(group.layout.columns):
            patterns = {"quantity_pattern": pattern, "delimiter_pattern": ITEM_LISTS[pattern]}
            return render_template("systems/_item_lists.sql", lines=rows, header_lines=group.layout.skip, **patterns)
        return rows

    # A join with orders, and GA4's search for repeated transactions, need all of the log's files at once.
    is_joined = bool(orders or log.persons)
    is_partitioned = not is_joined and all(series.system.template != "ga4" for series in log.lines)
    partitions = partition_tables(lines) if is_partitioned else {}
    persons = [series.select_texts(series.roles, is_sample=False) for series in log.persons]
    exports = _number_exports([table for table, _ in lines])
    return {
        **outcomes,
        "log": union_all(map(select_group, group_tables(lines))),
        "log_partitions": {index: union_all(map(select_group, groups)) for index, groups in partitions.items()},
        "orders": union_all(map(select_group, group_tables(orders))),
        "persons": union_all(persons or [select_texts([], dict.fromkeys(["_id", "person"]))]),
        "is_joined": is_joined,
        "needs_orders": any(not {"customer", "time"} <= set(series.roles) for series in log.lines),
        "order_time_is_last": all(
            max(roles.values(), key=table.columns.index) == roles.get("time") for table, roles in orders
        ),
        "about_orders": orders[0][0].label if orders else "",
        "fills_down": any(map(_has_first_line_fields, log.lines)),
        "log_files": [{"path": table.label, "header_lines": table.layout.skip} for table, _ in lines],
        "exports": exports,
        "may_overlap": max(exports) > 0,
        "store_column_count": len(stores),
        "described": described,
        "guest_words": sorted({word for series in log.lines + log.orders for word in _find_guest_words(series)}),
        "blank_articles": sorted({value for series in log.lines for value in _find_blank_articles(series)}),
        "date_formats": formats.dates,
        "decimal_marks": formats.decimal_marks,
        "exact_up_to": {role: _get_max_exact_id(lines + orders, role) for role in ("customer", "article")},
    }


def _list_common_columns(lines: Sequence[Series], role: str) -> list[str]:
    """Return the normalized names of the columns that are proposed for `role` in every series."""
    return sorted(set.intersection(*(set(map(normalize_name, series.propose_columns(role))) for series in lines)))


def _number_exports(tables: Sequence[Table]) -> list[int]:
    """Return a number for each table, which the parts of one partitioned or unloaded table share."""
    patterns = {table.location: PART_NUMBER.sub("*", table.location) for table in tables}
    # Parts are numbered from 0, which a date such as _1_3_24 is not.
    unloads = {patterns[path] for path in patterns for number in PART_NUMBER.findall(path) if re.match("_0_|0", number)}
    shared = {location: pattern for location, pattern in patterns.items() if pattern in unloads}
    keys = [(shared.get(table.location, table.root_path), table.sheet) for table in tables]
    numbers = {key: number for number, key in enumerate(dict.fromkeys(keys))}
    return [numbers[key] for key in keys]


def _find_guest_words(series: Series) -> Sequence[str]:
    """Return the customer values that stand for a guest, and add a notice for each account among them."""
    if "customer" not in series.roles:
        return []
    profile = series.profile_column(series.roles["customer"])
    series.sources.notices.extend(
        f"The customer {account!r} has {profile.values[account] / profile.row_count:.0%} of the rows, far more than "
        "any other, and is taken to stand for guests."
        for account in find_guest_accounts(profile)
        if account not in NULL_WORDS
    )
    return list_guest_words(profile)


def _list_article_values(series: Series) -> list[str]:
    return [] if series.nested_roles else list(series.profile_column(series.roles["article"]).values)


def _find_blank_articles(series: Series) -> list[str]:
    """Return the article values that stand for a missing id: null words, and a placeholder that has several names."""
    values = _list_article_values(series)
    blanks = [value for value in values if value in NULL_WORDS]
    if "name" in series.roles and (suspects := list(filter(PLACEHOLDER_ID.fullmatch, values))):
        rows = series.select_texts({role: series.roles[role] for role in ("article", "name")})
        blanks += [value for (value,) in series.run_probe("placeholder_ids", rows=rows, ids=suspects)]
    return blanks


def _find_item_pattern(series: Series) -> str | None:
    """Return the key of ITEM_LISTS that the article column matches, if its cells are lists with quantities."""
    values = _list_article_values(series)
    for pattern, delimiter in ITEM_LISTS.items():
        quantities = [match[1] for value in values if (match := re.search(pattern, value))]
        # A name such as `6 x Lager` is a multipack, if quantities are elsewhere and no cell has two items.
        has_counts = "1" in quantities and "quantity" not in series.roles
        if len(quantities) >= 0.9 * len(values) and (has_counts or any(re.search(delimiter, text) for text in values)):
            return pattern
    return None


def _has_first_line_fields(series: Series) -> bool:
    """Return True if an order's fields stand on its first line only, and so must be filled down."""
    roles = series.roles
    if series.system.first_row_only:
        return True
    profiles = series.profile_columns(roles[role] for role in ("customer", "time", "status") if role in roles)
    if "time" in roles and all(profile.filled_count == profile.row_count for profile in profiles.values()):
        return False
    groups = group_tables((table, roles) for table in series.sample_tables())
    return bool(series.run_probe("first_lines", rows=union_all(group.select_log_rows() for group in groups))[0][0])


def _get_max_exact_id(tables: Sequence[MappedTable], role: str) -> int | None:
    types = {table.layout.get_type(roles.get(role, "")) for table, roles in tables}
    return min((limit for sql_type, limit in MAX_EXACT_INTEGERS.items() if sql_type in types), default=None)
