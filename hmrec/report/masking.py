"""Masks the customer ids, e-mail addresses and absolute paths in the values of a page."""

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from typing import Any

from hmrec.report.paths import PathShortener
from hmrec.schema import SQL_DIRECTORY
from hmrec.store.build_reader import BuildReader, fetch_values, run_query

ID_KEYS = ("customer_id",)
"""The keys whose value is a customer's id."""
FREE_TEXT_KEYS = ("notices", "rules", "sql", "description", "meaning", "command", "why")
"""The keys whose text may mention a customer's id or a path. Catalogue text is not searched for ids,
because a customer named Rose would mask the article "Rose candle"."""

ATOM = r"[\w.+%&!#$*?^~/={}|-]"
LOCAL_PART = rf"""(?<!{ATOM})(?<!\w')(?:{ATOM}|(?<=\w)''?(?=\w))++|"[^"@\n]{{1,64}}\""""
DOMAIN = r"[\w-]++(?:\.[\w-]++)*\.[^\W\d_]{2}[\w-]*+"  # the last label begins with two letters, unlike in 12@2.50
EMAIL = re.compile(rf"(?:{LOCAL_PART})@{DOMAIN}")

TOKEN = re.compile(r"\w+|\S")
MAX_ID_TOKENS = 12
SHORT_ID = re.compile(r"\d{1,4}(?:\.0)?|.{1,2}")
"""Such an id cannot be told from a count or a keyword, so free text has it masked only within ID_LITERALS."""
LITERAL = re.compile(r"'((?:[^'\n]|'')+)'|(\d+(?:\.0)?)")
ID_PREFIXES = (
    r"""customer_id"?(?:::\w+)?\s*(?:[!<]?[=>]|(?:not\s+)?in\b)[\s(\[]*""",  # a comparison in SQL
    r"\bcustomer (?=')",  # a notice on one customer
    r"\bline \d+: (?=')",  # a notice that quotes a rejected row, whose fields may be shifted
)
ID_LITERALS = re.compile(
    rf"(?P<prefix>{'|'.join(ID_PREFIXES)})(?P<literals>(?:{LITERAL.pattern})(?:\s*,\s*(?:{LITERAL.pattern}))*)",
    re.IGNORECASE,
)
"""These are masked even if they are no customer of the build, such as one who was erased or sampled out."""


def mask_values(
    build: BuildReader, values: Mapping[str, Any], *, show_ids: bool = False, show_emails: bool = False
) -> Any:
    """Return a copy of `values` that is safe to share. `show_ids` implies `show_emails`."""
    masker = Masker(build, _iterate_free_text(values), show_ids=show_ids, show_emails=show_emails or show_ids)
    return masker.mask_value(values)


def _iterate_free_text(value: Any, key: str = "") -> Iterator[str]:
    if isinstance(value, Mapping):
        for item_key, item in value.items():
            yield from _iterate_free_text(item, item_key)
    elif isinstance(value, list | tuple) and (key in FREE_TEXT_KEYS or any(isinstance(item, dict) for item in value)):
        for item in value:
            yield from _iterate_free_text(item, key)
    elif isinstance(value, str) and key in FREE_TEXT_KEYS:
        yield value


class Masker:
    """Gives each customer id or address one numbered mask, which is the same throughout a page."""

    def __init__(self, build: BuildReader, free_text: Iterable[str], *, show_ids: bool, show_emails: bool) -> None:
        self._show_ids, self._show_emails = show_ids, show_emails
        self._paths = PathShortener(build)
        self._mask_numbers: dict[str, int] = {}
        labels = fetch_values(run_query(build, "labels_with_at_sign"))
        self._article_terms = {term for label in labels for term in EMAIL.findall(label)}
        mentioned_ids = [] if show_ids else sorted(_find_mentioned_ids(build, free_text), key=len, reverse=True)
        id_patterns = [rf"(?<!\w)(?<!\d\.){re.escape(spelling)}(?!\w)" for spelling in mentioned_ids]
        self._email_or_id = re.compile("|".join([EMAIL.pattern, *id_patterns]))

    def mask_value(self, value: Any, key: str = "") -> Any:
        if isinstance(value, str):
            if key in ID_KEYS:
                return self.mask_id(value)
            return self.mask_free_text(value) if key in FREE_TEXT_KEYS else self.mask_catalogue_text(value)
        if isinstance(value, Mapping):
            return {item_key: self.mask_value(item, item_key) for item_key, item in value.items()}
        if isinstance(value, list | tuple):
            return [self.mask_value(item, key) for item in value]
        return value

    def mask_id(self, customer_id: str) -> str:
        """Return `j•••1@e•••` for an e-mail address and `•••1` for any other id."""
        is_email = bool(EMAIL.fullmatch(customer_id))
        if self._show_ids or (is_email and self._show_emails):
            return customer_id
        identity = _unquote(customer_id).lower().removesuffix(".0")
        number = self._mask_numbers.setdefault(identity, len(self._mask_numbers) + 1)
        return f"{customer_id[0]}•••{number}@{customer_id.rpartition('@')[2][0]}•••" if is_email else f"•••{number}"

    def mask_free_text(self, text: str) -> str:
        text = self._paths.shorten_all_paths(text)
        text = ID_LITERALS.sub(lambda match: match["prefix"] + LITERAL.sub(self._mask_literal, match["literals"]), text)
        return "\n".join(
            line if line in _read_built_in_lines() else self._email_or_id.sub(self._mask_match, line)
            for line in text.split("\n")
        )

    def mask_catalogue_text(self, text: str) -> str:
        if "/" in text:
            text = self._paths.shorten_local_paths(text)
        return EMAIL.sub(self._mask_match, text) if "@" in text else text

    def _mask_match(self, match: re.Match[str]) -> str:
        return match[0] if match[0] in self._article_terms else self.mask_id(match[0])

    def _mask_literal(self, match: re.Match[str]) -> str:
        return f"'{self.mask_id(match[1])}'" if match[1] else self.mask_id(match[2])


def _find_mentioned_ids(build: BuildReader, texts: Iterable[str]) -> set[str]:
    """Return the spans of `texts` that are a customer's id, as they are spelled there."""
    spans: set[str] = set()
    for line in {line for text in texts for line in text.splitlines()} - _read_built_in_lines():
        tokens = list(TOKEN.finditer(line))
        for index, first in enumerate(tokens):
            spans.update(line[first.start() : last.end()] for last in tokens[index : index + MAX_ID_TOKENS])
    candidates = "\n".join(map(_unquote, spans))
    ids = set(fetch_values(run_query(build, "matching_customer_ids", candidates=candidates)))
    return {span for span in spans if _unquote(span) in ids and not SHORT_ID.fullmatch(span)}


@cache
def _read_built_in_lines() -> frozenset[str]:
    """Return the lines of hmrec's own SQL, where a constant that equals a customer's id discloses nothing."""
    lines = [line for path in SQL_DIRECTORY.rglob("*.sql") for line in path.read_text("utf-8").splitlines()]
    return frozenset([*lines, *(line.removeprefix("-- ") for line in lines)])


def _unquote(text: str) -> str:
    """Undo the escaping of apostrophes for the shell and for SQL."""
    return text.replace("'\"'\"'", "'").replace("''", "'")
