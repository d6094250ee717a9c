"""Verifies the columns that names propose for a role against their values."""

import re
from collections.abc import Collection, Sequence

from hmrec.inputs import column_aliases as aliases
from hmrec.inputs.inference.event_status import propose_outcome_columns
from hmrec.inputs.inference.formats import NUMBER_ROLES
from hmrec.inputs.inference.series import Profile, Series
from hmrec.inputs.proposals import Header, Ranking, filter_ranking
from hmrec.inputs.readers.headers import TIME, matches_tier, normalize_name, strip_unit
from hmrec.schema import REQUIRED_ROLES

NULL_WORDS = ("NULL", "\\N", "#N/A", "(not set)")
NULL_WORDS_AMONG_NUMBERS = ("null", "nan", "NaN", "None", "NA", "N/A", "n/a", "<NA>", "-", "guest", "Guest")
"""These are null in a column of numbers or e-mail addresses. Among other words they may be ids."""
GUEST_ACCOUNT = re.compile(
    r"(?i)(0+|-1|-?9{4,})(\.0+)?|(cliente? )?(guest|anonymous|anonym|unknown|unbekannt|walk.?in|cash|default|general|no"
    r"|gast|laufkund(e|schaft)|barverkauf|invit[ée]|de passage|comptoir|invitado|an[oóô]nim[oe]|anonyme|ospite|contado"
    r"|gen[ée]rico|consumidor final|p[úu]blico (en )?general|none|null|nan|n/?a|-)( customer| user| sale)?"
)
PLACEHOLDER_ID = re.compile(r"(?i)0+|-1?|\?|none|null|nan|n/?a|unknown|custom|misc|no.?sku")
USABLE_VALUES = {"time": r"\d.*\D.*\d|\d{5}", "quantity": "[1-9１-９]", "price": "[1-9１-９]"}
AMBIGUOUS_SECONDS = range(400_000_000, 870_000_000)
"""Since 1970 these end before mid-1997, and since 2001 between 2013 and 2028."""
MIN_ROWS = 20
"""Fewer rows say nothing about a column's cardinality."""
MAX_OPERATORS = 100
"""The most cashiers or staff accounts that a column is suspected of holding."""


def profile_candidates(series: Series) -> None:
    """Profile the proposed ids, times, events and statuses, so that one scan serves all their checks."""
    series.load_tables()
    ids = [name for role in REQUIRED_ROLES for group in _rank_candidates(series, role) for name in group]
    series.profile_columns(ids + propose_outcome_columns(series))


def _rank_candidates(series: Series, role: str, taken: Collection[str] = ()) -> Ranking:
    """Rank the proposals for `role`, followed for the customer by columns that can replace a mostly empty id."""
    ranking = series.rank_columns(role, taken)
    if role == series.system.completes:
        return ranking[:1]
    if role == "customer" and ranking and role not in series.overrides:
        return ranking + Header(series.table).rank_columns("customer_substitute")
    return ranking


def verify_role(series: Series, role: str, taken: Collection[str] = ()) -> Ranking:
    """Rank the proposals for `role` that pass verification. A column that the settings name is not verified."""
    series.load_tables()
    if nested := series.nested_roles.get(role):
        return [] if series.is_disabled(role) else [[nested]]
    ranking = _rank_candidates(series, role, taken)
    columns = [column for group in ranking for column in group]
    if series.is_overridden(role) or role == series.system.completes or (len(columns) < 2 and role in NUMBER_ROLES):
        return ranking
    return filter_ranking(ranking, _drop_sparse(series, role, _drop_implausible(series, role, columns)))


def verify_loose_names(series: Series, role: str) -> list[str]:
    """Return the columns that only resemble an alias of `role`, such as `seller_sku`, and whose values fit it."""
    taken = [*series.roles.values(), *series.rejections, *series.propose_columns("line")]
    pattern = aliases.LOOSE_NAMES[role]
    columns = [name for name in series.table.columns if name not in taken and pattern.search(strip_unit(name))]
    profiles = series.profile_columns(columns)
    columns = [column for column in _drop_implausible(series, role, columns) if profiles[column].filled_count]
    if role == "time":
        return [column for column in columns if _is_event_time(series, column, series.roles.get("customer"))]
    if role == "customer":  # an address of the staff has far more visits than one of a customer
        return [name for name in columns if 20 * profiles[name].distinct_count >= _count_visits(series)]
    return [column for column in columns if profiles[column].distinct_count < profiles[column].filled_count]


def _is_event_time(series: Series, column: str, customer: str | None) -> bool:
    """Return True if `column` holds times that vary within a customer, unlike a date of birth."""
    values = series.table.get_values(column)
    if not all(TIME.match(value) or re.search(r"\d\D.*\b(19|20)\d\d\b", value) for value in values):
        return False
    return bool(values) and (customer is None or series.varies_within(column, customer))


def _drop_implausible(series: Series, role: str, columns: list[str]) -> list[str]:
    check_column = {"customer": _check_customer, "article": _check_article, "time": _check_time}.get(role)
    profiles = series.profile_columns(columns)
    for column in columns:
        if check_column and (reason := check_column(series, column, profiles)):
            series.rejections[column] = f"{column!r} is not taken for the {role}, because {reason}."
    return [column for column in columns if column not in series.rejections]


def _check_time(series: Series, column: str, profiles: dict[str, Profile]) -> str | None:
    """Return the reason why `column` is not the time of purchase, or None. `profiles` has all proposed columns."""
    minutes = {value[:16] for value in profiles[column].values}
    is_one_minute = len(minutes) == 1 and re.fullmatch(r".{11}(?!00:00)\d\d:\d\d", min(minutes))
    if is_one_minute and _count_orders(series) >= MIN_ROWS:
        return "all orders have the same minute in it, as when they were imported together"
    numbers = [float(value) for value in profiles[column].values if re.fullmatch(r"\d{9}(\.\d+)?", value)]
    if numbers and len(numbers) == len(profiles[column].values) and int(max(numbers)) in AMBIGUOUS_SECONDS:
        return "its numbers may count seconds since 2001, as Apple's do (if so, add 978307200 in the setting query)"
    return None


def _count_orders(series: Series) -> int:
    column = series.propose_column("order")
    return series.profile_column(column).distinct_count if column else 0


def _check_article(series: Series, column: str, profiles: dict[str, Profile]) -> str | None:
    """Return the reason why `column` is no article id, or None."""
    profile, name = profiles[column], normalize_name(column)
    if profile.filled_count < MIN_ROWS / 2:
        return None
    is_named_as_id = bool(aliases.ID_NAME.search(name))
    alternatives = [
        other for other in profiles.values() if other is not profile and 1 < other.distinct_count < other.filled_count
    ]
    is_coarse = any(alternative.distinct_count >= 3 * profile.distinct_count for alternative in alternatives)
    if all(re.fullmatch(r"\d\d?(\.0+)?", value) for value in profile.values):
        low_count = sum(count for value, count in profile.values.items() if float(value) <= 3)
        is_low = low_count >= 0.6 * profile.filled_count or max(map(float, profile.values), default=0) <= 10
        if aliases.COUNT_NAME.match(name) or (is_low and (is_coarse or not is_named_as_id)):
            return "its values are counts or line numbers"
    if _holds_line_numbers(series, profile):
        return "its values are line numbers"
    if is_coarse and (profile.distinct_count == 1 or not is_named_as_id):
        return f"it has only {profile.distinct_count} distinct values"
    if name in aliases.BARE_GOODS and (finer := _find_finer_name(series, column)):
        return f"it may be the category of the articles in {finer!r}"
    is_unique = profile.distinct_count == profile.filled_count >= MIN_ROWS
    if is_unique and "sku" not in name and (alternatives or (name.startswith("item") and profile.filled_count >= 50)):
        return "it has another value in each row"
    return None


def _find_finer_name(series: Series, column: str) -> str | None:
    """Return a column of recurring article names that determine `column`, and have three times its distinct values."""
    min_count = 3 * series.profile_column(column).distinct_count
    names = [name for name in series.propose_columns("name") if normalize_name(name) not in aliases.BARE_NAMES]
    for name, profile in series.profile_columns(names).items():
        if min_count <= profile.distinct_count <= profile.filled_count / 2 and not series.varies_within(column, name):
            return name
    return None


def _holds_line_numbers(series: Series, profile: Profile) -> bool:
    """Return True if every order has the lowest of the numbers, and each higher one is in no more orders."""
    if len(profile.values) < 2 or not all(re.fullmatch("[0-9]{1,6}", value) for value in profile.values):
        return False
    counts = [profile.values[value] for value in sorted(profile.values, key=int)]
    is_decreasing = counts == sorted(counts, reverse=True) and counts[0] > counts[-1]
    return is_decreasing and MIN_ROWS <= _count_orders(series) <= 1.05 * counts[0]


def _check_customer(series: Series, column: str, profiles: dict[str, Profile]) -> str | None:
    """Return the reason why `column` is no customer id, or None."""
    profile, name = profiles[column], normalize_name(column)
    id_count = len(set(profile.values) - set(list_guest_words(profile)))
    if not 0 < id_count <= MAX_OPERATORS or profile.filled_count < MIN_ROWS:
        return None
    may_be_operator = bool(aliases.OPERATOR_NAME.search(name))
    is_mostly_filled = 2 * _count_usable(profile, "customer") > profile.row_count
    max_ids, min_visits = (3, MIN_ROWS) if may_be_operator else (2, 3 * MIN_ROWS)
    rivals = series.profile_columns(series.propose_columns("customer")).values()
    has_rival = any(rival is not profile and rival.distinct_count >= 3 * id_count for rival in rivals)
    has_many_visits = name != "customerid" and _count_visits(series) >= min_visits
    if id_count <= max_ids and is_mostly_filled and (has_rival or has_many_visits):
        return f"it has only {id_count} distinct {'value' if id_count == 1 else 'values'}"
    if may_be_operator and (alternative := _find_served_column(series, column)):
        return f"it may be the cashier, who serves those in {alternative!r}"
    return None


def _count_visits(series: Series) -> int:
    """Estimate the number of orders by the distinct order ids or times."""
    time = series.propose_column("time")
    return max(_count_orders(series), series.profile_column(time).distinct_count if time else 0)


def _find_served_column(series: Series, operator: str) -> str | None:
    """Return an id column with one value in each order, more values than `operator`, and several operators each."""
    visits = (series.propose_columns("order") + series.propose_columns("time"))[:1]
    taken = {name for role in ("article", "order", "line", "store") for name in series.propose_columns(role)}
    customers = series.propose_columns("customer")
    for column in (name for name in series.table.columns if name != operator and name not in taken):
        if column in customers or (visits and aliases.SERVED_NAME.search(normalize_name(column))):
            visit = [operator, *visits]
            operators, values, pairs, orders, order_values = series.count_distinct(
                [operator], [column], [operator, column], visit, [*visit, column]
            )
            is_order_field = column in customers or order_values <= 1.05 * orders
            if values > operators and pairs >= 1.1 * values and is_order_field:
                return column
    return None


def _drop_sparse(series: Series, role: str, columns: list[str]) -> list[str]:
    """Return the `columns` that have not far fewer usable values than another of them."""
    counts = {column: _count_usable(profile, role) for column, profile in series.profile_columns(columns).items()}

    def get_min_count(rival: str) -> float:
        if role != "article":
            return counts[rival] * (0.5 if role == "customer" else 0.25)
        if not series.has_roles("name"):  # a line that lacks its id would be lost
            return max(counts[rival] * 0.9, counts[rival] * 0.99 - 2)
        return counts[rival] * (0.5 if matches_tier(normalize_name(rival), aliases.ARTICLE_NAMES) else 0.9)

    return [column for column in columns if counts[column] >= max(map(get_min_count, columns))]


def _count_usable(profile: Profile, role: str) -> int:
    """Return the number of rows whose value may be one of `role`."""
    unusable = {*NULL_WORDS, *NULL_WORDS_AMONG_NUMBERS, *(find_guest_accounts(profile) if role == "customer" else ())}
    if role in USABLE_VALUES:
        unusable = {value for value in profile.values if not re.search(USABLE_VALUES[role], value)}
    if unusable >= set(profile.values):
        return 0
    return profile.filled_count - sum(profile.values.get(value, 0) for value in unusable)


def find_guest_accounts(profile: Profile) -> list[str]:
    """Return the placeholder ids, such as 0 or -1, that have far more rows than any customer."""
    max_count = next((count for value, count in profile.values.items() if not GUEST_ACCOUNT.fullmatch(value)), 0)
    return [
        value
        for value, count in profile.values.items()
        if GUEST_ACCOUNT.fullmatch(value)
        and count >= max(10, profile.row_count / 20, max_count * (2 if 2 * count > profile.row_count else 5))
    ]


def list_guest_words(profile: Profile) -> Sequence[str]:
    """Return the values that stand for a guest in a customer column."""
    accounts = find_guest_accounts(profile)
    ids = set(profile.values) - {*NULL_WORDS, *NULL_WORDS_AMONG_NUMBERS, *accounts}
    formal_count = sum(bool(re.fullmatch(r"-?[\d.]+|.+@.+", value)) for value in ids)
    return [*NULL_WORDS, *(NULL_WORDS_AMONG_NUMBERS if formal_count > 0.9 * len(ids) else ()), *accounts]


def classify_ids(profile: Profile) -> str:
    """Return the most frequent kind of a column's values, as words for a message."""
    patterns = {"numbers": r"-?[\d.]+", "e-mail addresses": ".+@.+", "codes": r"\S*\d\S*", "names": ".*"}
    kinds = [
        next(kind for kind, pattern in patterns.items() if re.fullmatch(pattern, value, re.DOTALL))
        for value in profile.values
    ]
    return max(patterns, key=kinds.count)
