"""Resolves ids, as users type them, to a build's customers and articles."""

import re
from collections.abc import Iterable

from hmrec.engine.quoting import quote_literal
from hmrec.errors import DataError
from hmrec.store.build_reader import BuildReader, call_macro

Id = str | int
NUMBER_OR_EMAIL = re.compile(r"\d+(\.0+)?|.+@.+")


def normalize_id(value: Id) -> str:
    return str(value).strip()


def find_customer(build: BuildReader, customer: Id) -> tuple[int, str] | None:
    """Return the code and the stored id of `customer`, or None if the build does not cover that customer."""
    customer_id = normalize_id(customer)
    match = _match_ids(build, "customer", [customer_id]).get(customer_id)
    return match if match and len(build.connection.table("coded.everybody").filter(f"customer = {match[0]}")) else None


def find_articles(build: BuildReader, articles: Id | Iterable[Id]) -> list[tuple[int, str]]:
    """Return the code and the stored id of each of `articles`. A string that is no id is split at its commas."""
    values = articles if isinstance(articles, Iterable) and not isinstance(articles, str) else [articles]
    ids = [normalize_id(value) for value in values]
    matches = _match_ids(build, "article", ids)
    if any("," in value and value not in matches for value in ids):
        ids = [part.strip() for value in ids for part in ([value] if value in matches else value.split(",")) if part]
        matches = _match_ids(build, "article", ids)
    return [_get_article(matches, article_id) for article_id in ids]


def find_article(build: BuildReader, article: Id) -> tuple[int, str]:
    """Return the code and the stored id of `article`."""
    article_id = normalize_id(article)
    return _get_article(_match_ids(build, "article", [article_id]), article_id)


def _get_article(matches: dict[str, tuple[int, str]], article_id: str) -> tuple[int, str]:
    if article_id not in matches:
        raise DataError(f"The shop has no article {article_id!r}.")
    return matches[article_id]


def _match_ids(build: BuildReader, kind: str, ids: list[str]) -> dict[str, tuple[int, str]]:
    """Match each id exactly, or else to the only stored id that is the same number or e-mail address."""
    if not ids:
        return {}
    exact_matches = build.connection.table(f"coded.{kind}_codes").filter(
        f"{kind}_id in ({', '.join(map(quote_literal, ids))})"
    )
    rows = exact_matches.project(f"{kind}_id, {kind}, {kind}_id").fetchall()
    if unmatched := list(filter(NUMBER_OR_EMAIL.fullmatch, set(ids) - {row[0] for row in rows})):
        rows += call_macro(build, f"find_{kind}s", unmatched).fetchall()
    return {given_id: (code, stored_id) for given_id, code, stored_id in rows}
