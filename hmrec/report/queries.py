"""Reads the views and the column names of a published build."""

from typing import Any

from hmrec.store.build_reader import BuildReader, fetch_records

Row = dict[str, Any]

NON_DESCRIPTIVE_COLUMNS = ("article_id", "image", "listed")


def read_view(build: BuildReader, name: str, order_by: str = "all", max_rows: int | None = None) -> list[Row]:
    """Return the rows of the view `name`, or no rows if the build has no such view."""
    if not build.has_model(name):
        return []
    relation = build.connection.table(name).order(order_by)
    return fetch_records(relation if max_rows is None else relation.limit(max_rows))


def get_source_column_names(build: BuildReader) -> dict[str, str]:
    """Map each column that is named after its role, such as `category_2`, to its name in the input."""
    return {
        role if number == 1 else f"{role}_{number}": name
        for role, names in build.manifest.columns.items()
        for number, name in enumerate(names, 1)
    }


def get_descriptive_columns(build: BuildReader) -> dict[str, str]:
    """Map the input's name of each column that describes an article to its name in `catalogue`."""
    source_names = get_source_column_names(build)
    columns: dict[str, str] = {}
    for column in build.connection.table("catalogue").columns:
        source_name = source_names.get(column, column)
        if column not in NON_DESCRIPTIVE_COLUMNS and source_name != source_names.get("image"):
            columns.setdefault(source_name, column)
    return columns
