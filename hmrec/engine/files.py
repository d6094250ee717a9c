"""Atomic writes, and change detection for files."""

import json
import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from hmrec.engine.error_translation import translate_errors

TEMP_SUFFIX = ".unfinished"


@contextmanager
def write_atomically(path: Path) -> Iterator[Path]:
    """Yield a temporary path, which replaces `path` if the block raises no exception."""
    temp_path = path.with_name(f".{uuid.uuid4().hex[:12]}{TEMP_SUFFIX}")
    try:
        yield temp_path
        temp_path.replace(path)
    finally:
        temp_path.unlink(missing_ok=True)


def write_json(path: Path, value: object) -> None:
    with translate_errors(str(path)), write_atomically(path) as temp_path:
        temp_path.write_text(json.dumps(value, indent=1, default=str) + "\n")


def sync_to_disk(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def get_file_state(path: Path) -> list[int] | None:
    """Return size, mtime, ctime and inode, or None if `path` is missing. No copy or edit can preserve ctime."""
    try:
        stat = path.stat()
    except OSError:
        return None
    return [stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns, stat.st_ino]
