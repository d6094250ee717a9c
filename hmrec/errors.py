"""The expected errors, which the CLI prints without a traceback. Any other exception is a bug."""

import difflib
from collections.abc import Iterable

from hmrec.urls import mask_secrets


class HmrecError(Exception):
    """An error in the data, a model or an audit."""

    exit_status = 1

    def __init__(self, message: str = "") -> None:
        super().__init__(mask_secrets(message))


class UsageError(HmrecError):
    """An option, setting or argument that cannot be used."""

    exit_status = 2


class DataError(HmrecError):
    """Input that cannot be read with certainty."""


class ModelError(HmrecError):
    """A SQL model or Python step that cannot run."""


class AuditError(HmrecError):
    """A build that failed a check, and so was not published."""


def suggest_match(word: str, choices: Iterable[str]) -> str:
    matches = difflib.get_close_matches(word, list(choices), n=1)
    return f" Did you mean {matches[0]!r}?" if matches else ""
