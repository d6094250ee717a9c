"""Resolves the names of --with and --columns to columns of the stored models."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from hmrec.errors import UsageError, suggest_match
from hmrec.store.export_models import ExportModels

STANDARD_COLUMNS = ("customer_id", "article_id", "name")
RESERVED_NAMES = ("customer", "article", "rank", "score", "source", "is_holdout", "recommendations", "prediction")
"""A file's column of such a name is written as article_NAME or customer_NAME."""
SLOT_NAME = re.compile(r"(.+)_(\d+)")
ID_MODEL, REASONS_MODEL = "codes", "export_reasons"
FILE_MODELS = {"article": "catalogue", "customer": "customer_details"}
TEXT_MODELS = {"catalogue": "catalogue_texts", "customer_details": "customer_texts"}
"""For each file's model, the one that has its parsed columns as they were written."""


@dataclass(frozen=True)
class AddedColumn:
    """A column that an export adds to the rows of its model."""

    kind: str
    """`article` for a value in each slot, or `customer`."""
    model: str
    column: str
    header: str = ""


class ColumnResolver:
    """Finds columns by name. With `is_typed`, the target stores numbers as numbers and not as text."""

    def __init__(self, models: ExportModels, *, is_typed: bool) -> None:
        self._models, self._is_typed = models, is_typed
        self._available = self._list_available()

    def find(self, name: str) -> list[AddedColumn]:
        """Return the columns that match `name`, which may be qualified as article.NAME or customer.NAME."""
        names = {column: (column.column, f"{column.kind}.{column.column}") for column in self._available}
        return [column for column in self._available if name.lower() in map(str.lower, names[column])]

    def resolve(self, name: str, other_names: Iterable[str] = ()) -> AddedColumn:
        """Return the one column `name`, or raise UsageError, which lists `other_names` too."""
        matches = self.find(name)
        if len(matches) > 1:
            raise UsageError(f"Both files have a column {name!r}. Write article.{name} or customer.{name}.")
        if not matches:
            names = list(dict.fromkeys([*other_names, *(column.column for column in self._available)]))
            raise UsageError(f"There is no column {name!r}.{suggest_match(name, names)} There are {', '.join(names)}.")
        (match,) = matches
        is_prefixed = name.lower() != match.column.lower() or match.column.lower() in RESERVED_NAMES
        header = f"{match.kind}_{match.column}" if is_prefixed else name
        if match.model == ID_MODEL:
            return replace(match, column=f"{match.kind}_id", header=header)
        return replace(match, model=self._choose_model(match), header=header)

    def _list_available(self) -> list[AddedColumn]:
        """List the columns that can be added. A file's column takes precedence over a derived one of the same name."""
        roles = self._models.build.manifest.columns
        columns = {}
        for kind, model in FILE_MODELS.items():
            columns[kind, roles[kind][0].lower()] = AddedColumn(kind, ID_MODEL, roles[kind][0])
            for name in self._models.get_columns(model)[1:]:
                columns[kind, name.lower()] = AddedColumn(kind, model, name)
        derived = [
            *([AddedColumn("article", "article_prices", "price")] if "price" in roles else []),
            AddedColumn("article", REASONS_MODEL, "reason"),
            AddedColumn("customer", "customer_activity", "days_since_last_purchase"),
            AddedColumn("customer", "customer_activity", "purchase_count"),
        ]
        for column in derived:
            columns.setdefault((column.kind, column.column), column)
        return list(columns.values())

    def _choose_model(self, column: AddedColumn) -> str:
        """Return the model with the value as it was written, unless a typed target loses nothing by the parsed one."""
        texts = TEXT_MODELS.get(column.model, "")
        if not self._models.build.has_model(texts) or column.column not in self._models.get_columns(texts):
            return column.model
        is_exact = self._is_typed and self._models.fetch_value(
            "rows.is_parsed_exactly", texts=texts, parsed=column.model, key=column.kind, column=column.column
        )
        return column.model if is_exact else texts


def resolve_added_columns(
    resolver: ColumnResolver, model_columns: Sequence[str], with_columns: Sequence[str], sources: Sequence[str]
) -> tuple[list[AddedColumn], dict[str, str]]:
    """Return the columns to add to `model_columns`, and the name in the extended rows of each of `sources`.

    `with_columns` are the names of --with, and `sources` those of --columns, which need no --with.
    """
    present = {name.lower() for name in model_columns}
    ignored = {*STANDARD_COLUMNS, *present.difference(RESERVED_NAMES)}
    requested = [resolver.resolve(name) for name in with_columns if name.lower() not in ignored]
    added = {column.header.lower(): column for column in requested}
    names = {}
    for source in sources:
        if source.lower() in (*present, "is_holdout") or source.lower() in added:
            names[source] = source
            continue
        name, suffix = source, ""
        if (slot := SLOT_NAME.fullmatch(source)) and not resolver.find(source):
            name, suffix = slot[1], f"_{slot[2]}"
        if suffix and name.lower() in (*STANDARD_COLUMNS, *added):
            names[source] = source
            continue
        column = resolver.resolve(name, model_columns)
        names[source] = added.setdefault(column.header.lower(), column).header + suffix
    return list(added.values()), names


def has_slot_name(resolver: ColumnResolver, sources: Sequence[str]) -> bool:
    """Return True if one of `sources` is a column of the wide format, such as name_1."""
    return any(SLOT_NAME.fullmatch(source) and not resolver.find(source) for source in sources)
