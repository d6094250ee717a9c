"""Assigns the roles of the catalogue and the customers file, and infers the types of their other columns."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

from hmrec.engine.quoting import Query
from hmrec.engine.statements import render_template
from hmrec.errors import DataError
from hmrec.inputs.column_aliases import BARE_GOODS, BARE_NAMES, DESCRIPTIONS
from hmrec.inputs.inference.dimensions import Dimension
from hmrec.inputs.inference.formats import find_decimal_marks, infer_formats
from hmrec.inputs.inference.series import Series
from hmrec.inputs.readers.file_groups import FileGroup, group_tables, render_cast, union_all
from hmrec.inputs.readers.headers import is_known_column, is_secret, matches_tier, normalize_name
from hmrec.inputs.readers.table import format_names
from hmrec.inputs.shop_systems import PRODUCT_KINDS, detect_system
from hmrec.schema import CATALOGUE_ROLES, CUSTOMER_ROLES

MAX_CATEGORIES = 3
RESERVED_COLUMNS = {
    "article": {"article", "article_id", "listed", *CATALOGUE_ROLES},
    "customer": {"customer", "customer_id", *CUSTOMER_ROLES},
}
PARSED_NUMBERS = ("integer", "plain", "point", "comma")
CAST_RESULTS = {
    **dict.fromkeys([*PARSED_NUMBERS, "finite", "stored_integer"], "number"),
    **dict.fromkeys(["vector", "floats"], "vector"),
    "given_text": "text",
    "unchanged": "other",
}
"""The casts of statements/_casts.sql that read an attribute, each with what the column then holds."""
TYPED_CASTS = {"integer": "stored_integer", "fraction": "finite", "text": "given_text"}


@dataclass(frozen=True)
class Attributes:
    """How to select a catalogue or customers file. By default the shop has none."""

    groups: Sequence[FileGroup] = field(default_factory=lambda: [FileGroup()])
    key: str | None = None
    roles: Mapping[str, str] = field(default_factory=dict)
    casts: Mapping[str, str] = field(default_factory=dict)
    """The key of CAST_RESULTS for each column that passes through under its own name."""
    launch: Query | None = None

    def select_keyed_rows(self, texts: Mapping[str, str | None], expressions: Mapping[str, object] = {}) -> Query:
        """Return a select of `_row`, `_id` and `_is_malformed`, the columns `texts` as text, and `expressions`."""
        texts = {"_id": self.key, **texts}
        rows = union_all(
            group.select_columns({alias: group.cast_to_text(name) for alias, name in texts.items()} | dict(expressions))
            for group in self.groups
        )
        return render_template("statements/_selects.sql#keyed_rows", rows=rows)

    def select_rows(self, text_roles: Sequence[str], expressions: Mapping[str, object]) -> Query:
        """Return a select of the keyed rows: `text_roles`, then `expressions`, then the other columns."""
        group = self.groups[0]
        others = {name: render_cast(cast, name, text=group.cast_to_text(name)) for name, cast in self.casts.items()}
        rows = self.select_keyed_rows({role: self.roles.get(role) for role in text_roles}, {**expressions, **others})
        first_row_only = detect_system(group.layout.columns).first_row_only
        shared = [
            name for name in (*text_roles, *others) if normalize_name(self.roles.get(name, name)) in first_row_only
        ]
        if shared and "product" in self.roles:
            return render_template("systems/_variants.sql", rows=rows, columns=shared)
        return rows

    def select_original_texts(self) -> Query:
        """Return a select of the keyed rows with the text of each column that is parsed as a number."""
        columns = {name: name for name, cast in self.casts.items() if cast in PARSED_NUMBERS}
        columns |= {"age": self.roles["age"]} if "age" in self.roles else {}
        texts = {alias: name for alias, name in columns.items() if self.groups[0].layout.get_kind(name) == "text"}
        return (self if texts else Attributes()).select_keyed_rows(texts)


def propose_article_roles(series: Series, taken: Collection[str]) -> dict[str, str]:
    """Return the roles that describe an article. Categories are `category`, `category_2` and so on, finest first."""
    table, taken = series.table, list(taken)
    if series.has_roles("customer", "time") and "name" not in series.system.names:
        taken += series.find_columns(*BARE_NAMES)  # in a log, that is the name of the customer or the order
    images = [  # an embedding is no path
        name
        for name in series.propose_columns("image", taken)
        if all(value[0] != "[" for value in table.get_values(name))
    ]
    categories = series.propose_columns("category", taken)
    if not series.is_overridden("category"):
        values = {name: set(map(normalize_name, table.get_values(name))) for name in categories}
        categories = [name for name in categories if not values[name] or values[name] - PRODUCT_KINDS][:MAX_CATEGORIES]
    roles = {
        "product": series.propose_column("product", taken),
        "image": next(iter(images), None),
        "name": _choose_name(series, taken),
        **{"category" if level == 1 else f"category_{level}": name for level, name in enumerate(categories, 1)},
    }
    return {role: column for role, column in roles.items() if column}


def _choose_name(series: Series, taken: Collection[str]) -> str | None:
    """Return the best-named column of short phrases. Failing that, return one of sentences, or else of codes."""
    table = series.table
    if series.is_overridden("name"):
        return series.propose_column("name")

    def count_defects(column: str) -> int:
        values = table.get_values(column)
        max_length = 60 if matches_tier(normalize_name(column), DESCRIPTIONS) else 250
        sentence_count = sum(len(value) > (30 if value.endswith(".") else max_length) for value in values)
        phrase_count = sum(bool(re.search(r"[^\W\d]{3}", value)) and "://" not in value for value in values)
        return (2 * sentence_count > len(values)) + 2 * (2 * phrase_count <= len(values))

    columns = series.propose_columns("name", taken)
    # `product` may hold a name or an id.
    columns = [name for name in columns if normalize_name(name) not in BARE_GOODS or not count_defects(name)]
    best = min(columns, key=count_defects, default=None)
    if best and count_defects(best) == 1 and not series.has_roles("time"):
        for name in (name for name in table.columns if not is_known_column(name) and name not in taken):
            values = table.get_values(name)
            if len(set(values)) >= 0.9 * len(table.head) and " " in "".join(values) and not count_defects(name):
                return name
    return best


def read_attributes(dimension: Dimension | None, key_role: str) -> Attributes:
    if dimension is None:
        return Attributes()
    series, key, sources = dimension.series, dimension.key, dimension.series.sources
    groups = group_tables((table, {}) for table in series.load_tables())
    named_roles = ("launch",) if key_role == "article" else CUSTOMER_ROLES
    roles = {role: column for role in named_roles if (column := series.propose_column(role, [key]))}
    roles |= propose_article_roles(series, [key]) if key_role == "article" else {}
    launch = _cast_launch(series, key, roles["launch"]) if "launch" in roles else None
    if not launch:
        roles.pop("launch", None)
    reserved = RESERVED_COLUMNS[key_role] | set(roles) | {key.lower()}
    secrets = [
        name for name in series.table.columns if is_secret(name, sources.reader.configured_names) and name != key
    ]
    others = [name for name in series.table.columns if name.lower() not in reserved and name not in secrets]
    casts = _infer_casts(series, Attributes(groups, key), others)
    if secrets:
        sources.notices.append(
            f"{series.table.label}: not read, because they are named as passwords or keys: {format_names(secrets)}."
        )
    return Attributes(groups, key, roles, casts, launch)


def _cast_launch(series: Series, key: str, column: str) -> Query | None:
    """Return the expression for `column` as a date, or None with a notice if its format is ambiguous."""
    tables, zone = [(table, {"article": key, "time": column}) for table in series.tables], series.settings.timezone
    try:
        formats = infer_formats(tables, series.settings, series.sources.reader)
    except DataError as error:
        if series.is_overridden("launch"):
            raise
        series.sources.notices.append(f"The launch dates are not used. {error}")
        return None
    text, value = group_tables(tables)[0].cast_roles(zone, formats.months)
    return render_cast("date", text=text["time"], value=value["time"], formats=formats.dates, zone=zone)


def _infer_casts(series: Series, attributes: Attributes, columns: list[str]) -> dict[str, str]:
    """Return the cast of each of `columns`, and add a notice of values that are no numbers among numbers."""
    layout, casts, heads = series.table.layout, {}, {}
    for name in columns:
        is_vector = re.fullmatch(r"(FLOAT|DOUBLE|DECIMAL\(.*\))\[\d*]", layout.get_type(name))
        casts[name] = "floats" if is_vector else TYPED_CASTS.get(layout.get_kind(name), "unchanged")
        head = [value for value in series.table.get_values(name) if value[0] != "["]
        # Three words among the first values settle that a column is text, without a scan.
        has_words = sum(sum(map(str.isalpha, value)) > 3 for value in head) >= 3
        if not has_words and any(group.layout.get_kind(name) == "text" for group in attributes.groups):
            heads[name] = head
    if not heads:
        return casts
    marks = find_decimal_marks(value for head in heads.values() for value in head)
    marks = marks or (set() if layout.delimiter == ";" else {"."})
    mark = series.settings.decimal_mark or (min(marks) if len(marks) == 1 else None)
    aliases, mismatches = {str(index): name for index, name in enumerate(heads)}, []
    for index, cast, mismatch in series.run_probe("numbers", rows=attributes.select_keyed_rows(aliases), mark=mark):
        casts[name := aliases[str(index)]] = "given_text" if cast == "text" else cast
        mismatches += [f"{mismatch!r} in {name!r}"] if mismatch else []
    if mismatches:
        series.sources.notices.append(
            f"{series.table.label} has a few other values among numbers, which count as the number in them or as "
            f"empty: {', '.join(mismatches[:5])}."
        )
    return casts
