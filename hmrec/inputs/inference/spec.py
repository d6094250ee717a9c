"""The entry point: `infer_input` runs the stages in order and returns an `InputSpec`."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypedDict

from hmrec.engine.quoting import Query, Sql, quote_identifier
from hmrec.inputs.inference.attributes import CAST_RESULTS, Attributes, propose_article_roles, read_attributes
from hmrec.inputs.inference.classification import LogTables, classify_log
from hmrec.inputs.inference.dimensions import CATALOGUE, CUSTOMERS, Dimension, find_dimension, propose_dimensions
from hmrec.inputs.inference.error_messages import check_overrides
from hmrec.inputs.inference.inventory import Inventory, list_tables
from hmrec.inputs.inference.log_roles import assign_log_roles
from hmrec.inputs.inference.log_spec import LogInput, build_log_input
from hmrec.inputs.inference.series import Series
from hmrec.inputs.proposals import POSITION
from hmrec.inputs.readers.file_groups import group_tables, render_cast
from hmrec.inputs.readers.headers import normalize_name
from hmrec.inputs.readers.reader import Reader
from hmrec.inputs.readers.sources import Sources
from hmrec.schema import CATALOGUE_ROLES, CUSTOMER_ROLES, LOG_ROLES, ROLES
from hmrec.settings import Input


class FeeInput(TypedDict):
    finds_fees: bool
    fees: set[str]
    goods: set[str]
    """The ids, without leading zeros, that are known to be fees and known not to be."""


class StagingInput(LogInput, FeeInput):
    """What the templates see as `input`. Users' ejected models read these keys too."""

    columns: dict[str, str]
    kaggle: bool
    catalogue: Query
    customers: Query
    catalogue_texts: Query
    customer_texts: Query
    submission: Query
    about_catalogue: dict[str, str | None]
    about_customers: dict[str, str | None]
    catalogue_columns: list[dict[str, str]]
    """The `name` of each column of the model catalogue, and whether it `holds` text, number, vector or other."""
    broadest_category: Sql
    category_columns: list[str]
    catalogue_status: Sql | None


@dataclass(frozen=True)
class InputSpec:
    input: StagingInput
    columns: dict[str, tuple[str, ...]]
    """The column of each role, in the first table that has it."""
    reading: dict[str, str]
    """The settings `tables.KIND` and `joins.KIND` that would choose the same tables and keys."""
    table_names: frozenset[str]
    """The names of all tables in the source, used or not."""
    log_columns: frozenset[str]
    """The columns of the log's tables, used or not."""
    catalogue_columns: tuple[str, ...]
    """The columns of the model `catalogue` that the input fills."""
    files: tuple[Path, ...]
    kaggle: bool
    images: Path | None
    """Kaggle's images directory, or the directory at which the catalogue's image paths start."""
    notices: tuple[str, ...]

    @property
    def known_columns(self) -> str:
        return f"The catalogue's columns are {', '.join(['article_id', *self.catalogue_columns])}."


def infer_input(settings: Input, reader: Reader, *, output_directory: Path) -> InputSpec:
    """Infer how to read the source of `settings`. What was published to `output_directory` is not input."""
    names = {name for names in settings.columns.values() for name in names if not POSITION.fullmatch(name)}
    reader = replace(reader, encoding=settings.encoding, configured_names=frozenset(map(normalize_name, names)) - {""})
    with Sources(reader, output_directory.resolve()) as sources:
        inventory = list_tables(settings, sources)
        log = classify_log(inventory)
        check_overrides(log.lines + log.orders + log.persons, LOG_ROLES, settings)
        assign_log_roles(log, propose_dimensions(CATALOGUE, inventory, log.others))
        catalogue = find_dimension(CATALOGUE, inventory, log.others, *log.find_column("article"))
        customers = find_dimension(CUSTOMERS, inventory, log.others, *log.find_column("customer"))
        catalogue_inputs, customer_inputs = (each.inputs if each else [] for each in (catalogue, customers))

        used = log.lines + log.orders + log.persons + catalogue_inputs + customer_inputs
        used += log.submission + log.status_tables
        sources.notices += inventory.report_usage(used)
        check_overrides(catalogue_inputs + log.lines, CATALOGUE_ROLES, settings)
        check_overrides(customer_inputs, CUSTOMER_ROLES, settings)
        for series in log.lines:
            nested = {role: column for role, column in series.nested_roles.items() if role in CATALOGUE_ROLES}
            for role, column in (propose_article_roles(series, series.roles.values()) | nested).items():
                if (role == "name" or not catalogue) and not series.is_disabled(role):
                    series.roles[role] = column
        staging = _build_staging_input(inventory, log, catalogue, customers)

        roles = staging["columns"]
        columns: dict[str, tuple[str, ...]] = {role: (roles[role],) for role in ROLES if role in roles}
        columns |= {"category": tuple(map(roles.__getitem__, _list_levels(roles)))} if "category" in roles else {}
        all_columns = [column["name"] for column in staging["catalogue_columns"]]
        tables = [table for series in used for table in series.tables] + (inventory.tables if settings.query else [])
        return InputSpec(
            input=staging,
            columns=columns,
            reading=dict(_list_choices(inventory, log, {"articles": catalogue, "customers": customers})),
            table_names=frozenset(name for series in inventory.series for name in series.names),
            log_columns=frozenset(column for series in log.lines + log.orders for column in series.table.columns),
            catalogue_columns=tuple(name for name in all_columns if name in roles or name not in CATALOGUE_ROLES),
            files=tuple(dict.fromkeys(table.file for table in tables if not table.address)),
            kaggle=staging["kaggle"],
            images=_find_images(catalogue_inputs[:1] + log.lines[:1], staging),
            notices=tuple(map(sources.restore_urls, dict.fromkeys(sources.notices))),
        )


def _build_staging_input(
    inventory: Inventory, log: LogTables, catalogue: Dimension | None, customers: Dimension | None
) -> StagingInput:
    log_input = build_log_input(log, [table.label for table in inventory.tables])
    articles, details = read_attributes(catalogue, "article"), read_attributes(customers, "customer")
    roles: dict[str, str] = {}
    persons = [{"customer": series.roles["person"]} for series in log.persons]
    for table_roles in (articles.roles, *persons, *(series.roles for series in log.lines + log.orders), details.roles):
        roles = {**table_roles, **roles}
    levels = _list_levels(roles) or ["category"]
    text_roles = ["name", "product", *levels, "image"]
    holds = dict.fromkeys(text_roles, "text") | {"launch": "other"}
    holds |= {name: CAST_RESULTS[cast] for name, cast in articles.casts.items()}
    status = next((name for name in articles.casts if normalize_name(name) in ("status", "productstatus")), None)
    submission = [table for series in log.submission for table in series.load_tables()]
    submitted = Attributes(
        group_tables((table, {}) for table in submission), submission[0].columns[0] if submission else None
    )
    return {
        **log_input,
        **_find_fees(inventory.settings, catalogue, articles),
        "columns": roles,
        "kaggle": _is_kaggle(log),
        "catalogue": articles.select_rows(
            text_roles, {"launch": articles.launch or render_cast("no_date"), "listed": True}
        ),
        "customers": details.select_rows(CUSTOMER_ROLES, {}),
        "catalogue_texts": articles.select_original_texts(),
        "customer_texts": details.select_original_texts(),
        "submission": submitted.select_keyed_rows({}),
        "about_catalogue": {"file": catalogue.series.table.label if catalogue else None, "key": articles.key or ""},
        "about_customers": {"file": customers.series.table.label if customers else None, "key": details.key or ""},
        "catalogue_columns": [{"name": name, "holds": kind} for name, kind in holds.items()],
        "broadest_category": quote_identifier(levels[-1]),
        "category_columns": levels + [name for name in articles.casts if name == "product_group_name"],
        "catalogue_status": quote_identifier(status) if status else None,
    }


def _list_levels(roles: dict[str, str]) -> list[str]:
    """Return the category roles, finest first."""
    return sorted((role for role in roles if role.startswith("category")), key=lambda role: (len(role), role))


def _find_fees(settings: Input, catalogue: Dimension | None, articles: Attributes) -> FeeInput:
    """Return the fees that the settings name, and those of the catalogue's articles whose name or id is a fee's."""
    rows = articles.select_keyed_rows({role: articles.roles.get(role) for role in ("name", "category")})
    listed = catalogue.series.run_probe("fees", rows=rows) if catalogue else []
    finds_fees, not_fees = "*" not in settings.not_fees, {article.lstrip("0") for article in settings.not_fees}
    listed_fees = {article.lstrip("0") for article, is_fee in listed if is_fee and finds_fees}
    return {
        "finds_fees": finds_fees,
        "fees": {article.lstrip("0") for article in settings.fees} | (listed_fees - not_fees),
        "goods": {article.lstrip("0") for article, is_fee in listed if not is_fee} | not_fees,
    }


def _list_choices(
    inventory: Inventory, log: LogTables, dimensions: dict[str, Dimension | None]
) -> Iterator[tuple[str, str]]:
    """Yield the entries of `InputSpec.reading`. Tables are left out if they are given, or have no common name."""
    chosen = {"log": [] if inventory.settings.table else log.lines, "orders": log.orders}
    if log.join:
        yield "joins.orders", log.join.key
    for kind, dimension in dimensions.items():
        if dimension:
            chosen[kind] = dimension.inputs[:1]
            yield f"joins.{kind}", dimension.key
    for kind, members in chosen.items():
        names = {name for series in members for name in series.names}
        if len(names) == 1 and all(names) and kind not in inventory.given and len(inventory.series) > 1:
            yield f"tables.{kind}", min(names)


def _is_kaggle(log: LogTables) -> bool:
    """Return True for H&M's log. Any shop may use its three column names, so a further sign is required."""
    lines = log.lines[0]
    names = [normalize_name(lines.roles.get(role, "")) for role in ("time", "customer", "article")]
    if names != ["tdat", "customerid", "articleid"]:
        return False
    customers = lines.table.get_values(lines.roles["customer"])
    return bool(
        log.submission
        or lines.find_column("sales_channel_id")
        or any(table.file.name.lower().startswith("transactions_train") for table in lines.tables)
        or (customers and all(re.fullmatch("[0-9a-f]{64}", customer) for customer in customers))
    )


def _find_images(candidates: Sequence[Series], staging: StagingInput) -> Path | None:
    directories = [series.table.file.parent for series in candidates]
    if "image" in staging["columns"]:
        return directories[0]
    return next((path / "images" for path in directories if staging["kaggle"] and (path / "images").is_dir()), None)
