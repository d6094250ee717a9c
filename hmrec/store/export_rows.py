"""The rows of an export of the customers' lists.

They always come from the export models that the build stored, the user's own included. The options select customers
before those models, and add, choose and rename columns after them.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial

from hmrec.engine.quoting import Sql, quote_identifier
from hmrec.errors import DataError, UsageError, suggest_match
from hmrec.schema import COLD_START
from hmrec.store.build_reader import Relation
from hmrec.store.export_columns import (
    ID_MODEL,
    REASONS_MODEL,
    SLOT_NAME,
    AddedColumn,
    ColumnResolver,
    has_slot_name,
    resolve_added_columns,
)
from hmrec.store.export_models import ExportModels
from hmrec.store.export_options import ExportOptions

FORMAT_MODELS = {"long": "named_export", "wide": "wide_export", "jsonl": "nested_export", "kaggle": "kaggle_export"}
CUSTOMERS_MODEL = "export_customers"
HOLDOUT_COLUMN = "is_holdout"
LIST_COLUMNS = ("article_id", "recommendations", "prediction")
SLOTS_PER_RANGE = 1_200_000
"""Lists that are gathered by customer cannot spill to disk, so an export runs for a range of customers at a time."""


def select_list_rows(
    models: ExportModels, layout: str, options: ExportOptions, *, is_typed: bool, may_widen: bool, is_sent: bool
) -> Iterator[Relation]:
    """Yield the rows of the format `layout`, in at least one range of customers.

    With `may_widen`, a column such as name_1 selects the wide format. `is_typed` says that the target keeps numbers
    apart from text, and `is_sent` that rules.exclude_sent will read it.
    """
    models = _select_customers(models, options)
    resolver = ColumnResolver(models, is_typed=is_typed)
    sources = [source for _, source in options.columns]
    model = FORMAT_MODELS["wide" if may_widen and has_slot_name(resolver, sources) else layout]
    if layout == "kaggle" and (article_id := models.fetch_value("customers.id_with_space")):
        raise DataError(
            f"The article id {article_id!r} has a space, and Kaggle's format separates articles with spaces. "
            "Export another format, such as long or wide."
        )
    model_columns = models.get_columns(model)
    has_codes = "customer" in model_columns
    if not has_codes and options == ExportOptions():
        yield models.query("rows.model", model=model)
        return
    rows = models.render("rows.model" if has_codes else "rows.coded_model", model=model)
    model_columns = [name for name in model_columns if name != "customer"]
    added, names = resolve_added_columns(resolver, model_columns, options.with_columns, sources)

    select_range: Callable[..., Relation] = partial(models.query, "rows.plain_range", rows=rows)
    if added or options.where or options.holdout:
        select_range = _extend_rows(models, rows, model_columns, added, options)
    projection = ""
    for first, last in split_codes(models.fetch_value("customers.code_count"), models.build.manifest.settings.k):
        relation = select_range(first=first, last=last)
        if options.columns:
            projection = projection or _project_columns(relation.columns, names, options.columns, is_sent=is_sent)
            relation = relation.project(projection)
        yield relation


def split_codes(code_count: int, k: int) -> list[tuple[int, int]]:
    """Return the first and last customer code of each range, for lists of length `k`."""
    step = SLOTS_PER_RANGE // k
    return [(first, first + step - 1) for first in range(COLD_START, code_count + 1, step)]


def _select_customers(models: ExportModels, options: ExportOptions) -> ExportModels:
    """Replace `export_customers` on the connection with the customers whom `options` select."""
    if options.cold_start and not models.build.has_model(CUSTOMERS_MODEL):
        raise UsageError("This build is from an earlier hmrec, which cannot export the cold-start list. Build again.")
    selected = models.select_customers(options.where)
    models.query("customers.shadow_customers", selected=selected, cold_start=options.cold_start)
    return replace(models, shadowed=[CUSTOMERS_MODEL])


def _extend_rows(
    models: ExportModels, rows: Sql, model_columns: list[str], added: list[AddedColumn], options: ExportOptions
) -> Callable[..., Relation]:
    """Return the function that selects a range of `rows` with the columns `added`, for the selected customers only."""
    slot_columns = [column for column in added if column.kind == "article"]
    customer_columns = [column for column in added if column.kind == "customer"]
    reasons = {column.header for column in slot_columns if column.model == REASONS_MODEL}
    customer_values = {column.header: _qualify(column.model, column.column) for column in customer_columns}
    if options.holdout:
        models.require_holdout_macro()
        share, seed = float(options.holdout), int(options.holdout_seed)
        customer_values[HOLDOUT_COLUMN] = models.render("rows.holdout_value", holdout=share, holdout_seed=seed)
    article_columns = [column for column in slot_columns if column.header not in reasons]
    article_values = {column.header: _qualify(column.model, column.column) for column in article_columns}
    _create_values(models, "customer", customer_values, customer_columns)
    _create_values(models, "article", article_values, article_columns)

    fields = {
        column.header: "reasons.reason" if column.header in reasons else _qualify("article_values", column.header)
        for column in slot_columns
    }
    columns = _list_output_columns(models, model_columns, fields)
    for header in customer_values:
        columns[header] = _qualify("customer_values", header)
    return partial(
        models.query,
        "rows.extended_slot_range" if "article_id" in model_columns else "rows.extended_range",
        rows=rows,
        columns=_join_aliases(columns),
        slot_fields=Sql(
            ", ".join(f"{quote_identifier(name)} := {sql}" for name, sql in fields.items()) or "article_id"
        ),
        has_slot_values=bool(fields),
        reasons_join=models.render("rows.reasons_join") if reasons else Sql(),
        has_rank="rank" in model_columns,
    )


def _create_values(models: ExportModels, kind: str, values: Mapping[str, str], added: list[AddedColumn]) -> None:
    joined_models = dict.fromkeys(column.model for column in added if column.model != ID_MODEL)
    joins = "\n".join(models.render("rows.join", model=model, key=kind) for model in joined_models)
    models.query(f"rows.{kind}_values", columns=_join_aliases(values), joins=Sql(joins))


def _list_output_columns(models: ExportModels, model_columns: list[str], fields: dict[str, str]) -> dict[str, str]:
    """Return the SQL of each column by header: `model_columns`, and the slot `fields` in the layout that those have."""
    columns: dict[str, str] = {name: _qualify("exported", name) for name in model_columns}
    slot_names = list(fields)
    if not fields or "article_id" in columns:
        return columns | fields
    if "recommendations" in columns:
        return columns | {"recommendations": models.render("rows.nested_values")}
    if "prediction" in columns:
        return columns | {name: models.render("rows.joined_values", name=name) for name in slot_names}
    last_of_slot = {match[2]: name for name in model_columns if (match := SLOT_NAME.fullmatch(name))}
    ranks = {name: rank for rank, name in last_of_slot.items() if f"article_id_{rank}" in columns}
    if not ranks:
        raise UsageError(f"The export model has no column of article ids, so {slot_names[0]!r} cannot be added.")
    interleaved = {}
    for column, sql in columns.items():
        interleaved[column] = sql
        if column not in ranks:
            continue
        for name in slot_names:
            value = models.render("rows.slot_value", column=f"article_id_{ranks[column]}", name=name)
            interleaved[f"{name}_{ranks[column]}"] = value
    return interleaved


def select_columns(rows: Relation, columns: Sequence[tuple[str, str]]) -> Relation:
    """Return `rows` with only `columns`, pairs of a header and a name, and with its control group's mark."""
    if not columns:
        return rows
    names = {source: source for _, source in columns}
    return rows.project(_project_columns(rows.columns, names, columns, is_sent=False))


def _project_columns(
    available: Sequence[str], names: Mapping[str, str], requested: Sequence[tuple[str, str]], *, is_sent: bool
) -> str:
    """Return the select list of `requested`, followed by those that `lift` or rules.exclude_sent will need."""
    by_name = {name.lower(): name for name in available}
    columns = {}
    for header, source in requested:
        if names[source].lower() not in by_name:
            hint = f"{suggest_match(source, available)} It has {', '.join(available[:40])}."
            raise UsageError(f"--columns: this export has no column {source!r}.{hint}")
        columns[header] = by_name[names[source].lower()]
    has_holdout = HOLDOUT_COLUMN in available
    required = ["customer_id"] if has_holdout or is_sent else []
    if is_sent:
        ranks = [match[2] for name in columns.values() if (match := SLOT_NAME.fullmatch(name))]
        required += [*LIST_COLUMNS, *(f"article_id_{rank}" for rank in ranks)]
    if has_holdout:
        required.append(HOLDOUT_COLUMN)
    for name in filter(available.__contains__, required):
        is_taken = name not in columns and name in map(str.lower, columns)
        if is_taken or columns.setdefault(name, name) != name:
            raise UsageError(f"--columns: `lift` and rules.exclude_sent read {name}. Choose another header.")
    return str(_join_aliases({header: quote_identifier(name) for header, name in columns.items()}))


def _qualify(table: str, column: str) -> str:
    return f"{quote_identifier(table)}.{quote_identifier(column)}"


def _join_aliases(columns: Mapping[str, str]) -> Sql:
    return Sql(", ".join(f"{sql} as {quote_identifier(name)}" for name, sql in columns.items()))
