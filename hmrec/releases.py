"""The built-in models and macros of earlier releases, for recognizing the files that users wrote or ejected then."""

import hashlib
import json
from functools import cache
from pathlib import Path

INDEX_PATH = Path(__file__).with_name("releases.json")
"""By release, each name with the digest of its SQL file, or with null if it had none."""


def compute_text_digest(text: str) -> str:
    """Return a digest of `text` that does not depend on line endings or indentation."""
    return hashlib.sha256(" ".join(text.split()).encode()).hexdigest()[:12]


@cache
def read_index() -> dict[str, dict[str, str | None]]:
    index: dict[str, dict[str, str | None]] = json.loads(INDEX_PATH.read_text())
    return index


def is_released_name(name: str) -> bool:
    return any(name in digests for digests in read_index().values())


def is_unchanged_copy(path: Path) -> bool:
    """Return True if the file `path` has the name and the text of an earlier release's model or macro."""
    digest = compute_text_digest(path.read_text("utf-8-sig", errors="replace"))
    return any(digests.get(path.stem) == digest for digests in read_index().values())
