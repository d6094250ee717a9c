"""The options of an export of the customers' lists."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from hmrec.errors import UsageError

type Names = str | Sequence[str]
"""Column names, as a sequence or separated by commas."""

EJECTED_MODEL_VARIABLES = {"article_columns": {}, "customer_columns": {}, "cold_start": False, "chosen": True}
"""The template variable `export`, which the export models that users ejected from 0.2.0 read."""


@dataclass(frozen=True)
class ExportOptions:
    with_columns: tuple[str, ...] = ()
    columns: tuple[tuple[str, str], ...] = ()
    """The header and the source of each column to write. Empty for all of them."""
    where: str | None = None
    holdout: float = 0
    holdout_seed: int = 0
    cold_start: bool = False

    def __post_init__(self) -> None:
        if not 0 <= self.holdout < 1:
            raise UsageError(f"holdout must be a share from 0 up to 1, or 0% up to 100%, not {self.holdout:g}.")


def split_names(names: Names) -> tuple[str, ...]:
    return tuple(filter(None, map(str.strip, names.split(",") if isinstance(names, str) else names)))


def parse_columns(columns: Names | Mapping[str, str]) -> tuple[tuple[str, str], ...]:
    """Return (header, source) for each of `columns`: NAME or HEADER=NAME, or a mapping of headers to names."""
    if isinstance(columns, Mapping):
        pairs = list(columns.items())
    else:
        parts = [entry.rpartition("=") for entry in split_names(columns)]
        pairs = [((header if sign else source).strip(), source.strip()) for header, sign, source in parts]
    headers = [header.lower() for header, _ in pairs]
    for header, source in pairs:
        if not header or not source:
            raise UsageError(f"--columns takes NAME or HEADER=NAME, not '{header}={source}'.")
        if headers.count(header.lower()) > 1:
            raise UsageError(f"--columns has the header {header!r} twice. Rename one, as in HEADER={source}.")
    return tuple(pairs)
