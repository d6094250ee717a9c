"""The data section: statistics and sample rows of the log and the catalogue."""

from hmrec.report.cards import CardLoader
from hmrec.report.queries import Row, get_descriptive_columns, get_source_column_names, read_view
from hmrec.store.build_reader import BuildReader, fetch_records, fetch_values, run_query

TOP_ARTICLE_COUNT, TOP_CATEGORY_COUNT, CATALOGUE_ROW_COUNT = 50, 20, 5
LEDGER_LABELS = {"read": "rows read", "kept": "purchases by a known customer", "guests": "purchases by guests"}
NON_PURCHASE_REASONS = ("returns", "other_events")
"""Rows with these reasons are not dropped: a rule or a feature may read them."""


def describe_data(build: BuildReader, cards: CardLoader) -> Row:
    """Return the values for data.html."""
    (totals,) = read_view(build, "shop_totals")
    top_articles = read_view(build, "article_totals", "rank", TOP_ARTICLE_COUNT)
    return {
        "totals": totals,
        "ledger": _label_row_counts(build, totals["purchases"]),
        "roles": build.manifest.columns,
        "purchases": _drop_empty_columns(read_view(build, "sampled_purchases")),
        "catalogue": _read_catalogue_rows(build, [row["article_id"] for row in top_articles[:CATALOGUE_ROW_COUNT]]),
        "over_time": run_query(build, "purchase_series").to_arrow_table().to_pydict(),
        "distributions": _read_distributions(build),
        "top_articles": cards.add_cards(top_articles),
        "top_categories": _read_top_categories(build),
    }


def _label_row_counts(build: BuildReader, purchase_count: int) -> list[Row]:
    """Return the build's ledger, with a separate row for the purchases on or after the cut-off."""
    row_counts = build.manifest.ledger
    (customer_purchase_count,) = fetch_values(run_query(build, "customer_purchase_count"))
    future_count = row_counts["kept"] + row_counts["guests"] - purchase_count
    before_cutoff = {"kept": customer_purchase_count, "guests": purchase_count - customer_purchase_count}
    rows = []
    for reason, count in (row_counts | before_cutoff).items():
        outcome = "not counted as purchases" if reason in NON_PURCHASE_REASONS else "left out"
        rows.append({"label": LEDGER_LABELS.get(reason, f"{reason.replace('_', ' ')}, {outcome}"), "count": count})
        if reason == "guests" and future_count:
            rows.append({"label": f"purchases from {build.manifest.cutoff} on, left out", "count": future_count})
    return rows


def _read_catalogue_rows(build: BuildReader, article_ids: list[str]) -> list[Row]:
    """Return the rows under the input's column names, or no rows if only their ids are known."""
    columns = {"article_id": "article_id"} | get_descriptive_columns(build)
    rows = fetch_records(run_query(build, "catalogue_rows", article_ids=article_ids))
    rows = _drop_empty_columns([{name: row[column] for name, column in columns.items()} for row in rows])
    return [row for row in rows if len(row) > 1]


def _drop_empty_columns(rows: list[Row]) -> list[Row]:
    filled_columns = {column for row in rows for column, value in row.items() if value is not None}
    return [{column: value for column, value in row.items() if column in filled_columns} for row in rows]


def _read_distributions(build: BuildReader) -> list[Row]:
    bins = read_view(build, "purchase_histogram", "low, scale")
    return [
        statistics | {"bins": [row for row in bins if row["per"] == statistics["per"]]}
        for statistics in read_view(build, "purchase_spread", "per desc")
    ]


def _read_top_categories(build: BuildReader) -> list[Row]:
    source_names = get_source_column_names(build)
    rows_by_level: dict[str, list[Row]] = {}
    for row in read_view(build, "category_totals", "level, rank"):
        rows_by_level.setdefault(row["level"], []).append(row)
    return [
        {"level": source_names.get(level, level), "rows": rows[:TOP_CATEGORY_COUNT]}
        for level, rows in rows_by_level.items()
    ]
