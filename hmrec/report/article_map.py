"""The data of the article map: a sample of articles as points, coloured by any column of the catalogue."""

from collections import Counter

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hmrec.errors import UsageError, suggest_match
from hmrec.report import projection
from hmrec.report.queries import Row, get_descriptive_columns, get_source_column_names
from hmrec.store.build_reader import BuildReader, run_query

MIN_SAMPLE_SIZE, MAX_SAMPLE_SIZE, PURCHASES_PER_POINT = 600, 3000, 200
MIN_POINTS = 3
MAX_UNSAMPLED = 120_000
"""The number of articles outside the sample that the search covers."""
LEGEND_SIZE = 12
OVERFLOW_ENTRY, MISSING_ENTRY, SCALE_ENTRY = LEGEND_SIZE, LEGEND_SIZE + 1, LEGEND_SIZE + 2
"""The legend entries after the labels' own. They must match map.js."""
MAX_LABEL_LENGTH = 80
BLOCK_SIZE = 4096
NUMERIC_TYPE_SUFFIXES = ("int", "integer", "float", "double", "decimal")


def build_map(build: BuildReader, requested_method: str | None, colour: str | None = None) -> Row | None:
    """Return the values for map.html, or None if the build has fewer than MIN_POINTS article vectors."""
    method = projection.select_method(requested_method)
    if not build.has_model("article_vectors"):
        return None
    sample_size = MAX_SAMPLE_SIZE
    if requested_method is None and method != "pca":  # t-SNE takes longer than the rest of the report
        sample_size = min(max(build.manifest.ledger["kept"] // PURCHASES_PER_POINT, MIN_SAMPLE_SIZE), MAX_SAMPLE_SIZE)
    articles = run_query(build, "map_articles", max_rows=sample_size + MAX_UNSAMPLED).to_arrow_table().flatten()
    sample = articles.slice(0, sample_size).filter(pc.field("can_be_sampled"))
    if len(sample) < MIN_POINTS:
        return None
    # Neighbouring ids have similar attributes, so this order compresses best.
    unsampled = articles.slice(len(sample)).sort_by("catalogue_row.article_id")

    colourings = _build_colourings(build, sample)
    default_index = _select_colouring(colourings, get_source_column_names(build), colour)
    vectors = _get_vectors(sample)
    points, method = projection.project_vectors(vectors, method, build.manifest.settings.seed)
    x, y = np.rint(1000 * points / np.abs(points).max().clip(1e-12)).astype(int).T.tolist()
    return {
        "method": projection.METHOD_NAMES[method],
        "vector_count": len(build.connection.table("coded.article_vectors")),
        "sample": _describe_articles(sample, colourings)
        | {"x": x, "y": y, "colourings": colourings, "defaultIndex": default_index},
        "unsampled": _describe_articles(unsampled, colourings) | {"nearest": _find_nearest_points(unsampled, vectors)},
    }


def _get_vectors(articles: pa.Table) -> projection.Matrix:
    """Return the non-null vectors of `articles` as a matrix."""
    vectors = articles["vector"].drop_null().combine_chunks()
    return np.asarray(vectors.flatten().to_numpy().reshape(len(vectors), -1), dtype=np.float32)


def _find_nearest_points(articles: pa.Table, sample_vectors: projection.Matrix) -> list[int]:
    """Return the index of the most similar sampled article for each of `articles`, or -1 if it has no vector."""
    points = projection.normalize_vectors(sample_vectors).T
    nearest = np.full(len(articles), -1)
    row_indices = np.flatnonzero(articles["vector"].is_valid().to_numpy())
    for start in range(0, len(row_indices), BLOCK_SIZE):
        block = row_indices[start : start + BLOCK_SIZE]
        nearest[block] = (_get_vectors(articles.select(["vector"]).take(block)) @ points).argmax(axis=1)
    return list(nearest.tolist())


def _describe_articles(articles: pa.Table, colourings: list[Row]) -> Row:
    return {
        "ids": articles["catalogue_row.article_id"].to_pylist(),
        "names": articles["catalogue_row.name"].to_pylist(),
        "entries": [_encode_legend_entries(articles[colouring["column"]], colouring) for colouring in colourings],
    }


def _encode_legend_entries(values: pa.ChunkedArray, colouring: Row) -> str:
    """Return one letter per value: `a` for the legend's first entry, `b` for the second, and so on."""
    if "labels" in colouring:
        legend = pa.array(colouring["labels"][:LEGEND_SIZE])
        entries = pc.index_in(values.cast(pa.string()), legend).fill_null(OVERFLOW_ENTRY).to_numpy()
    else:
        entries = np.full(len(values), SCALE_ENTRY)
    entries = np.where(values.is_null().to_numpy(), MISSING_ENTRY, entries)
    return (entries + ord("a")).astype(np.uint8).tobytes().decode()


def _build_colourings(build: BuildReader, sample: pa.Table) -> list[Row]:
    """Return a colouring for each catalogue column that has a value in `sample`, and one by purchases."""
    catalogue = build.connection.table("catalogue")
    is_numeric = {column: dtype.id.endswith(NUMERIC_TYPE_SUFFIXES) for column, dtype, *_ in catalogue.description}
    colourings = [
        _build_colouring(name, sample, f"catalogue_row.{column}", is_numeric=is_numeric[column])
        for name, column in get_descriptive_columns(build).items()
        if sample[f"catalogue_row.{column}"].null_count < len(sample)
    ]
    return [*colourings, _build_colouring("purchases", sample, "purchases", is_numeric=True) | {"isLogarithmic": True}]


def _build_colouring(name: str, sample: pa.Table, column: str, *, is_numeric: bool) -> Row:
    """Return `numbers` for a colour scale, or else `labels` by descending frequency and each point's index in them."""
    values = sample[column].cast(pa.string()).to_pylist()
    counts = Counter(value for value in values if value is not None)
    if is_numeric and len(counts) > LEGEND_SIZE:
        return {"name": name, "column": column, "numbers": [value and float(value) for value in values]}
    indices = {label: index for index, (label, _) in enumerate(counts.most_common())}
    return {
        "name": name,
        "column": column,
        "labels": [label if index < LEGEND_SIZE else _truncate_label(label) for label, index in indices.items()],
        "labelIndices": [indices.get(value, -1) for value in values],
    }


def _truncate_label(label: str) -> str:
    """Truncate at a space, because part of an e-mail address would not be masked."""
    end = label.find(" ", MAX_LABEL_LENGTH)
    return label if end < 0 else label[:end] + " …"


def _select_colouring(colourings: list[Row], source_names: dict[str, str], requested: str | None) -> int:
    """Return the index of `requested`, or else of a category or of a column whose values all fit in the legend."""
    names = [colouring["name"] for colouring in colourings]
    if requested is not None:
        name = requested if requested in names else source_names.get(requested)
        if name not in names:
            hint = suggest_match(requested, names) or f" The columns are {', '.join(names)}."
            raise UsageError(f"The map cannot be coloured by {requested!r}.{hint}")
        return names.index(name)
    categories = [name for role, name in source_names.items() if role.startswith("category")]
    fitting = [colouring["name"] for colouring in colourings if 1 < len(colouring.get("labels", ())) <= LEGEND_SIZE]
    preferred = [name for name in categories if name in fitting] + ["index_name"] + categories + fitting
    return next((names.index(name) for name in preferred if name in names), len(names) - 1)
