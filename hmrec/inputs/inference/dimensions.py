"""Finds the catalogue and the customers file, and the key by which each is joined to the log."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from hmrec.engine.statements import render_template
from hmrec.errors import DataError
from hmrec.inputs.column_aliases import CATALOGUE_NAME, CUSTOMERS_NAME, DETAIL_NAME, ROW_IDS, VARIANT_NAME
from hmrec.inputs.inference.error_messages import create_missing_column_error, format_columns
from hmrec.inputs.inference.inventory import Inventory
from hmrec.inputs.inference.joins import MIN_COVERAGE, Join
from hmrec.inputs.inference.series import Series
from hmrec.inputs.readers.frames import BATCH_ROWS
from hmrec.inputs.readers.headers import normalize_name
from hmrec.inputs.readers.table import format_names


@dataclass(frozen=True)
class DimensionKind:
    setting: str
    """Its key in the settings `tables` and `joins`."""
    role: str
    other_role: str
    """A table that has this role too is no such dimension."""
    name: re.Pattern[str]
    attribute_roles: tuple[str, ...]


CATALOGUE = DimensionKind("articles", "article", "customer", CATALOGUE_NAME, ("name", "category"))
CUSTOMERS = DimensionKind("customers", "customer", "article", CUSTOMERS_NAME, ("age", "segment"))


@dataclass(frozen=True)
class Dimension:
    series: Series
    key: str
    inputs: list[Series]
    """The series that it is made of."""


def propose_dimensions(
    kind: DimensionKind, inventory: Inventory, others: Sequence[Series], foreign_key: str = ""
) -> list[Series]:
    """Return the series among `others` that the settings name as `kind`, or else whose name and header fit it."""
    if kind.setting in inventory.given:
        return [inventory.given[kind.setting]]
    if (pinned := inventory.find_pinned(kind.setting)) is not None:
        return [series for series in pinned if series in others]

    def fits_kind(series: Series) -> bool:
        has_key = series.has_roles(kind.role) and not series.has_roles(kind.other_role)
        has_attributes = any(map(series.has_roles, kind.attribute_roles))
        if not (has_key or series.find_columns(*ROW_IDS)):
            return False
        if series.is_named_exactly(kind.name) or series.is_referenced_by(foreign_key):
            return True
        if kind is CATALOGUE and _has_variants(series):
            return True
        return has_attributes and (has_key or _is_named(series, kind))

    return [series for series in others if fits_kind(series)]


def find_dimension(
    kind: DimensionKind, inventory: Inventory, others: Sequence[Series], log: Series, foreign_key: str
) -> Dimension | None:
    """Return the proposed table that passes best as the target of the column `foreign_key` of `log`."""
    candidates = propose_dimensions(kind, inventory, others, foreign_key)
    is_given = kind.setting in inventory.given

    def verify_keys(targets: list[Series]) -> list[Join]:
        return list(filter(None, (_verify_key(kind, log, foreign_key, each, is_given=is_given) for each in targets)))

    named = [series for series in candidates if _is_named(series, kind) or series.is_referenced_by(foreign_key)]
    joins = verify_keys(named) or verify_keys([series for series in candidates if series not in named])
    if not joins:
        if is_given:
            raise _create_join_error(kind, candidates[0])
        return None
    best = _choose_join(kind, joins)
    parts = [join.target for join in joins if join is best or _is_other_part(join.target, best.target)]
    if len(parts) > 1:
        tables = [table for part in parts for table in part.tables]
        best = replace(best, target=Series(tables, log.settings, log.sources))
    parent = _find_parent(best, others) if kind is CATALOGUE else None
    if parent:
        return Dimension(_join_parent(parent), best.key, [best.target, parent.target])
    return Dimension(best.target, best.key, [best.target])


def _is_named(series: Series, kind: DimensionKind) -> bool:
    return bool(kind.name.search(series.table.title + series.table.file.suffix)) or _has_variants(series)


def _has_variants(series: Series) -> bool:
    return bool(VARIANT_NAME.search(series.name)) and not DETAIL_NAME.search(series.name)


def _is_other_part(series: Series, other: Series) -> bool:
    return not series.table.sheet and series.has_same_columns(other)


def _choose_join(kind: DimensionKind, joins: list[Join]) -> Join:
    """Prefer a table with attributes, then clearly higher coverage, then an exact name. Raise DataError on a tie."""
    # Beside items.csv, an item_id is not the id of products.csv.
    joins = [join for join in joins if not join.is_shadowed([other.target for other in joins])] or joins
    joins = [join for join in joins if any(map(join.target.has_roles, kind.attribute_roles))] or joins
    if all(_is_other_part(join.target, joins[0].target) for join in joins[1:]):
        return joins[0]
    coverages = [join.compute_statistics().coverage for join in joins]
    joins = [join for join, coverage in zip(joins, coverages, strict=True) if coverage >= 0.9 * max(coverages)]
    joins = [join for join in joins if join.target.is_named_exactly(kind.name)] or joins
    if not all(_is_other_part(join.target, joins[0].target) for join in joins[1:]):
        labels = format_names(join.target.table.label for join in joins)
        raise DataError(
            f"Several files could describe the {kind.setting}: {labels}. "
            f"Say which with --{kind.setting} {'TABLE' if joins[0].target.table.sheet else 'FILE'}."
        )
    return joins[0]


def _verify_key(kind: DimensionKind, log: Series, foreign_key: str, target: Series, *, is_given: bool) -> Join | None:
    """Return the join to the column of `target` that has most of the log's ids, among those that pass."""
    if pinned := target.find_column(log.settings.joins.get(kind.setting, "")):
        return Join(log, foreign_key, target, pinned)
    same = target.find_columns(*log.overrides.get(kind.role, ()), foreign_key)[:1]
    aliases, row_ids = target.propose_columns(kind.role), target.find_columns(*ROW_IDS)
    keys = same or (row_ids + aliases if target.is_referenced_by(foreign_key) else aliases + row_ids)
    if kind is CUSTOMERS and log.system.customer_keys and normalize_name(foreign_key) == "customerid":
        keys = same = target.find_columns(*log.system.customer_keys)[:1] if not target.has_roles("order") else []
        if not keys or target.system.customer_keys:
            target.rejections["join"] = log.system.customer_advice
            return None
    is_trusted = is_given or target.is_named_exactly(kind.name)
    if same and is_trusted:  # spares a scan; the audit input_matches reports a poor match
        return Join(log, foreign_key, target, same[0])
    passed = []
    for key in keys:
        join = Join(log, foreign_key, target, key)
        statistics = join.compute_statistics()
        if statistics.rows_per_key > 2 and not is_trusted:
            target.rejections["join"] = f"Its column {key!r} has {statistics.rows_per_key:.0f} rows for each id."
        elif statistics.has_small_integers and not (same or _do_names_agree(kind, join, is_given=is_given)):
            target.rejections["join"] = f"Its column {key!r} matches the log's {foreign_key!r} only by chance."
        elif same or is_given or statistics.coverage > 0:
            passed.append((statistics.coverage, join))
    return max(passed, key=lambda pair: pair[0])[1] if passed else None


def _do_names_agree(kind: DimensionKind, join: Join, *, is_given: bool) -> bool:
    """Return True if both columns are named after the same thing. A bare `id` is named after its table."""
    is_row_id = normalize_name(join.key) in ROW_IDS
    if is_row_id and join.target.is_referenced_by(join.foreign_key):
        return True
    key_name = join.target.name if is_row_id else normalize_name(join.key)
    foreign_name = normalize_name(join.foreign_key)
    if "sku" not in key_name and bool(VARIANT_NAME.search(key_name)) != bool(VARIANT_NAME.search(foreign_name)):
        return False
    return not is_row_id or is_given or (_is_named(join.target, kind) and not DETAIL_NAME.search(key_name))


def _create_join_error(kind: DimensionKind, series: Series) -> DataError:
    if not series.rejections:
        advice = f"If only this table calls it so, use --set joins.{kind.setting}=NAME."
        return create_missing_column_error(series, [kind.role], advice)
    table = series.load_tables()[0]
    return DataError(
        f"{table.label} cannot be joined to the log. {' '.join(series.rejections.values())} Its columns are "
        f"{format_columns(table)}. If one has the log's {kind.role} ids, name it with --set joins.{kind.setting}=NAME."
    )


def _find_parent(join: Join, others: Sequence[Series]) -> Join | None:
    """Return the join from the catalogue of `join` to its products, if it is a table of their variants."""
    variants = join.target
    foreign_key = variants.propose_column("product", [join.key, *variants.find_columns("product")])
    if not foreign_key or (variants.has_roles("name") and not _has_variants(variants)):
        return None
    for products in others:
        if products is not variants and CATALOGUE_NAME.search(products.name) and products.has_roles("name"):
            # A copy, so that a rejection is not reported as that of a join to the log.
            copy = Series(products.tables, products.settings, products.sources)
            parent = _verify_key(CATALOGUE, variants, foreign_key, copy, is_given=False)
            if parent and parent.compute_statistics().coverage >= MIN_COVERAGE:
                return parent
    return None


def _join_parent(parent: Join) -> Series:
    """Return a copy of the variants with the columns of their products."""
    variants, products, sources = parent.source, parent.target, parent.source.sources
    # A variant's own title, such as `S / Red`, does not name the article.
    renamed = {name: f"variant_{name}" for name in variants.propose_columns("name")}
    columns = {renamed.get(name, name): name for name in variants.table.columns}
    taken = {*map(str.lower, columns), parent.key.lower()}
    inherited = {name: name for name in products.table.columns if name.lower() not in taken}
    rows = render_template(
        "systems/_parent_products.sql",
        variants=variants.select_texts(columns | {"_parent": parent.foreign_key}, is_sample=False),
        products=products.select_texts(inherited | {"_parent": parent.key}, is_sample=False),
    )
    copy = sources.store_batches(iter(sources.reader.connection.sql(rows.text).to_arrow_reader(BATCH_ROWS)))
    return Series([copy.copy_names(variants.table)], variants.settings, sources)
