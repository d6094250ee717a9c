"""Normalizes and classifies column names, and finds the header among a file's first rows."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import lru_cache

from hmrec.inputs.column_aliases import LINKS, NAMES, OTHER_NAMES, Tier

TITLE_ROWS = 50
"""How far down the header is looked for."""
TIME = re.compile(r"\d{1,4}([-./])\w{1,3}\1\d{2,4}(?!\d)|(1\d{9}(\d{3}){0,3}|20\d{6})(\.0)?$|.{5,30} 20\d\d,? \d\d?:")
SECRET = re.compile(
    r"(^|_)(pass_?word|passwort|passwd|pwd|passphrase|kennwort|wachtwoord|contrasena|senha|mot_de_passe)s?(_|$)"
    r"|(^pass|(user|hashed)_pass|(^|_|access|auth|refresh|reset|api)token|(^|_|client)secret"
    r"|(api|access|private|secret|secure|activation|auth|session|reset|encryption|signing|licen[cs]e)_?key)"
    r"(_?(hash|digest|encrypted|sha\d*|md5|\d+))?$"
)
TIERS = [tier for tiers in NAMES.values() for tier in tiers]
PLAIN_NAMES = OTHER_NAMES.union(*(tier.names for tier in TIERS))
PAIRED_WORDS = frozenset(word for tier in TIERS for pair in tier.pairs for side in pair for word in side)


@lru_cache(maxsize=4096)
def normalize_name(name: str) -> str:
    name = re.sub(r":(token|float)(_seq)?$| \(\d+\)$", "", name[:200].strip())  # RecBole's types, our repeats
    name = unicodedata.normalize("NFKD", name.replace("#", "no") if name.endswith("#") else name)
    return "".join(letter for letter in name.casefold() if letter.isalnum())


@lru_cache(maxsize=4096)
def strip_unit(name: str) -> str:
    """Return the normalized name without a unit: `price` for `Price (EUR)` and `price_usd`."""
    return normalize_name(
        re.sub(r"(?i)[(\[].*|[_ ](in )?(usd|eur|gbp|sek|utc|gmt|local|ht|ttc)$", "", name[:200].strip())
    )


def matches_tier(name: str, tier: Tier) -> bool:
    """Return True if the normalized `name` is in `tier`."""
    return name in tier.names or any(
        first in firsts and second in seconds
        for first, second in _split_word_pairs(name)
        for firsts, seconds in tier.pairs
    )


@lru_cache(maxsize=4096)
def _split_word_pairs(name: str) -> list[tuple[str, str]]:
    """Return the ways to read a name as two known words, in both orders."""
    starts = [(name[:cut], name[cut:]) for cut in range(1, min(len(name), 25)) if name[:cut] in PAIRED_WORDS]
    pairs = [(first, rest.removeprefix(link)) for first, rest in starts for link in LINKS if rest.startswith(link)]
    return [both for first, second in pairs if second in PAIRED_WORDS for both in ((first, second), (second, first))]


def has_role_name(column: str, role: str) -> bool:
    return any(matches_tier(normalize_name(column), tier) for tier in NAMES[role])


def find_columns(columns: Sequence[str], names: Iterable[str]) -> list[str]:
    """Return the one of `columns` for each of `names`: the exact match, or else the first that normalizes alike."""
    matches = []
    for name in names:
        similar = [column for column in columns if normalize_name(column) == normalize_name(name) != ""]
        matches += [name] if name in columns else similar[:1]
    return matches


def is_known_column(column: str, configured_names: frozenset[str] = frozenset()) -> bool:
    return any(
        name in PLAIN_NAMES
        or name in configured_names
        or (_split_word_pairs(name) and any(matches_tier(name, tier) for tier in TIERS))
        for name in {normalize_name(column), strip_unit(column)}
    )


def is_secret(column: str, configured_names: frozenset[str]) -> bool:
    """Return True if `column` is named as a password, token, secret or key, and is not in the settings."""
    plain = unicodedata.normalize("NFKD", column[:200]).encode("ascii", "ignore").decode()
    parts = re.findall(r"[A-Z]?[a-z0-9]+|[A-Z0-9]+(?![a-z])", re.sub(r":token(_seq)?$", "", plain))
    return bool(SECRET.search("_".join(parts).lower())) and normalize_name(column) not in configured_names


def find_header(rows: Sequence[Sequence[str]], configured_names: frozenset[str]) -> tuple[int, tuple[int, int]]:
    """Return the index of the row that most resembles a header, and its score.

    That is the first row with the most known column names; failing any, the first full row, or in a
    short list the very first.
    """
    cells = [[cell for cell in row if cell.strip()] for row in rows]
    widths = sorted(len(row) for row in cells if row)
    if not widths:
        return 0, (0, 0)
    median_width, known_counts = widths[len(widths) // 2], []
    for row in cells:
        # A row with a date holds values, though some may be words such as "order".
        names = {normalize_name(cell) for cell in row if is_known_column(cell, configured_names)}
        known_counts.append(0 if len(names) < 3 and is_data_row(row, configured_names) else len(names))
        if known_counts[-1] >= 3 and len(row) >= median_width:
            break
    index = max(range(len(known_counts)), key=lambda index: (known_counts[index], len(cells[index]) >= median_width))
    # A data frame's index has no name, and a file with no header may begin with a guest.
    first_full = next(
        index
        for index, row in enumerate(cells)
        if len(row) >= median_width or _has_one_blank(rows[index], median_width)
    )
    # A single known word may as well be a value or a title.
    if known_counts[index] < 2 and not (
        known_counts[index] and index <= first_full + 1 and len(cells[index]) >= median_width
    ):
        index = first_full if median_width > 2 else next(index for index, row in enumerate(cells) if row)
    return index, (known_counts[index], min(len(cells[index]), median_width) if known_counts[index] else median_width)


def _has_one_blank(row: Sequence[str], median_width: int) -> bool:
    filled = sum(bool(cell.strip()) for cell in row)
    return median_width > 2 and len(row) >= median_width and filled == median_width - 1


def is_data_row(row: Sequence[str], configured_names: frozenset[str]) -> bool:
    """Return True if `row` is no header: it has a number and no column's name, or a time and hardly any."""
    cells = [cell.strip() for cell in row]
    names = [index for index, cell in enumerate(cells) if is_known_column(cell, configured_names)]
    if any(map(TIME.match, cells)):
        return len(names) < 3 and 0 not in names
    is_numbered = list(filter(None, cells))[:3] == ["0", "1", "2"]  # as a data frame names its columns
    return not (names or is_numbered) and any(re.fullmatch(r"[\d.]+", cell) for cell in cells)
