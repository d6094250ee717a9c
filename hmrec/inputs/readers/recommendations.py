"""Reads files and tables of recommendations for `score`, `lift` and `rules.exclude_sent`.

Each is parsed once into a cached parquet file of `customer_id`, `rank` from 1, `article_id` and `is_holdout`.
"""

import re
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

from hmrec.engine.error_translation import translate_errors
from hmrec.engine.files import write_atomically
from hmrec.engine.quoting import Query
from hmrec.engine.statements import render_template
from hmrec.errors import DataError
from hmrec.inputs.probes import run_probe
from hmrec.inputs.proposals import Header
from hmrec.inputs.readers.file_groups import group_tables
from hmrec.inputs.readers.headers import normalize_name
from hmrec.inputs.readers.reader import Reader
from hmrec.inputs.readers.table import Table, format_names

LIST_NAMES = ("recommendations", "prediction", "predictions", "articles", "items")
RANK_NAMES = ("rank", "position", "pos")
SCORE_NAMES = ("score", "relevance", "probability", "prediction", "rating")
SLOT_COLUMN = re.compile(r"articleid(\d+)")
LISTLESS_HEADERS = (
    ("rank", "customer_id", "score", "is_holdout"),
    ("article_id", "rank", "related_id", "name", "score"),
)
"""The columns of hmrec's exports that hold no customer's list: an audience, and the lists for articles."""


@dataclass(frozen=True)
class ParsedLists:
    """A file or table of recommendations."""

    label: str
    columns: Sequence[str] = ()
    """Empty for an empty file, which is what JSON Lines makes of no rows."""
    cached_path: str | None = None
    """None if it is empty or lacks a required column."""

    @property
    def has_holdout(self) -> bool:
        return "isholdout" in map(normalize_name, self.columns)

    @property
    def is_listless(self) -> bool:
        return tuple(self.columns) in LISTLESS_HEADERS


def parse_lists(path: Path, reader: Reader, *, needs_articles: bool, label: str | None = None) -> ParsedLists:
    """Parse the file `path` unless its cached copy is current. `label` replaces its name in errors.

    Unless `needs_articles`, a customer with no list has one row, whose article is null.
    """
    path = path.absolute()
    key = reader.compute_cache_key([path], "lists", needs_articles, label)

    def parse_file() -> dict[str, object]:
        tables = reader.read_tables(path)
        if not tables:
            return asdict(ParsedLists(str(path)))
        table, cached_path = tables[0], reader.cache.get_path(key, "parquet")
        name = label or table.label
        if (rows := _select_lists(table, needs_articles=needs_articles)) is None:
            return asdict(ParsedLists(name, table.columns))
        with translate_errors(name), write_atomically(cached_path) as temp_path:
            reader.connection.sql(rows.text).write_parquet(str(temp_path))
        for (error,) in run_probe(reader.connection, "list_errors", name, path=cached_path):
            raise DataError(f"{name}, {error}")
        return asdict(ParsedLists(name, table.columns, str(cached_path)))

    return ParsedLists(**reader.cache.get_or_compute(key, parse_file))


def select_parsed_lists(parsed: Sequence[ParsedLists], *, needs_articles: bool) -> Query:
    """Return one select of all the rows of `parsed`. Raise DataError if one lacks a required column."""
    for lists in parsed:
        if lists.columns and not lists.cached_path:
            article_columns = (
                " and either prediction (ids with spaces between them) or article_id, with rank or score if the rows "
                "are not in order"
            )
            raise DataError(
                f"{lists.label} has the columns {format_names(lists.columns)}. "
                f"It needs customer_id{article_columns if needs_articles else ''}."
            )
    paths = [Path(lists.cached_path) for lists in parsed if lists.cached_path]
    return Query(render_template("readers/_cached_lists.sql", paths=paths).text, tuple(paths))


def _select_lists(table: Table, *, needs_articles: bool) -> Query | None:
    """Return the select of the normalized rows of `table`, or None if it lacks a required column."""
    header, (group,) = Header(table), group_tables([(table, {})])
    ranks = {name: int(match[1]) for name in table.columns if (match := SLOT_COLUMN.fullmatch(normalize_name(name)))}
    customer = header.find_id_column("customer")
    article = None if ranks or header.find_column(LIST_NAMES[0]) else header.find_id_column("article")
    joined = header.find_column(*LIST_NAMES)
    if not customer or (needs_articles and not (ranks or article or joined)):
        return None
    is_long = bool(article) or not (ranks or joined)
    order_column = header.find_column(*RANK_NAMES, *SCORE_NAMES) if article else None
    columns = {
        "customer_id": group.cast_to_text(customer),
        "articles": group.cast_to_text(article) if is_long else group.cast_to_json(joined),
        "slots": [group.cast_to_text(name) for name in sorted(ranks, key=ranks.__getitem__)],
        "order_text": group.cast_to_text(order_column) if order_column else "0",
        "holdout": group.cast_to_text(header.find_column("is_holdout")),
    }
    lists = render_template(
        "readers/_long_lists.sql" if is_long else "readers/_joined_lists.sql",
        rows=group.select_columns(columns),
        header_lines=table.layout.skip,
        order_column=order_column,
        direction=1 if header.find_column(*RANK_NAMES) else -1,
        has_slots=bool(ranks),
        needs_articles=needs_articles,
    )
    has_holdout = bool(header.find_column("is_holdout"))
    return render_template(
        "readers/_normalized_lists.sql", lists=lists, is_delimited=table.is_delimited, has_holdout=has_holdout
    )
