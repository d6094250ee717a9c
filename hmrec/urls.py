"""Tells URLs from paths, and removes or masks their secrets."""

import re
from urllib.parse import unquote

URL_SCHEME = re.compile(r"([A-Za-z][\w+.-]*)://")
POSTGRES, S3 = ("postgresql", "postgres"), "s3"
STDOUT = "-"
SECRET_PARAMETER = re.compile(
    r"(password|passwd|pwd|secret|token|signature|credential|(scram_\w+|access|api|secret)_?key)$", re.IGNORECASE
)
"""Matches libpq's password, sslpassword, oauth_client_secret and scram_*_key, and the credentials of signed URLs."""
QUERY_PARAMETER = re.compile(r"(?<=[?&])([\w%-]+)=[^&]*&?")
ASSIGNMENT = re.compile(r"(?<![\w%-])([\w%-]+)=")


def get_scheme(text: object) -> str | None:
    """Return the scheme of the URL `text`, or None for a path."""
    match = URL_SCHEME.match(text) if isinstance(text, str) else None
    return match[1] if match else None


def remove_secrets(text: str) -> str:
    """Return the URL `text` without its password and its secret query parameters. A path is returned unchanged."""
    if not get_scheme(text):
        return text
    text = QUERY_PARAMETER.sub(lambda match: "" if _is_secret(match[1]) else match[0], text).rstrip("?&")
    return re.sub(r"(?s)^([^:]*://[^:/]*):.*@", r"\1@", text)


def mask_secrets(message: str) -> str:
    """Return `message` with `***` for each secret, also in a URL that was taken for a path."""
    message = re.sub(r"(\w:/+[^\s:/]*):\S*@", r"\1:***@", message)
    for name in filter(_is_secret, set(ASSIGNMENT.findall(message))):
        message = re.sub(rf"({re.escape(name)}=)('[^']*'|[^\s&]+)", r"\1***", message)
    return message


def _is_secret(parameter_name: str) -> bool:
    return SECRET_PARAMETER.search(unquote(parameter_name)) is not None


def get_holdout_name(name: str) -> str:
    """Return the name of the file that holds the control group of the export `name`: NAME.holdout.EXT."""
    return re.sub(r"(?i)((\.[^./]+)?\.gz|\.[^./]+)?$", r".holdout\1", name, count=1)
