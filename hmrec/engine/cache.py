"""The cache: files and JSON values in one directory, each named by a digest of its inputs."""

import hashlib
import json
import shutil
from collections.abc import Callable, Collection
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from hmrec.engine.files import write_json


def compute_digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, default=str, sort_keys=True).encode()).hexdigest()[:24]


@cache
def compute_code_digest(directory: Path) -> str:
    """Return a digest of the Python and SQL files in `directory`."""
    paths = [path for path in sorted(directory.iterdir()) if path.suffix in (".py", ".sql")]
    return compute_digest([path.read_text("utf-8") for path in paths])


class Cache:
    def __init__(self, directory: Path) -> None:
        self.directory = directory
        self.used: dict[str, set[Path]] = {}
        """The keys that this run wrote or read, each with the paths that it requested."""

    def get_path(self, key: str, suffix: str) -> Path:
        path = self.directory / f"{key}.{suffix}"
        self.used.setdefault(key, set()).add(path)
        return path

    def get_or_compute(self, key: str, compute: Callable[[], Any]) -> Any:
        """Return the JSON value of `compute()`. It runs again if the entry, or a file that it wrote, is lost."""
        files, entry_path = self.used.setdefault(key, set()), self.directory / f"{key}.json"
        with suppress(FileNotFoundError, ValueError):
            entry = json.loads(entry_path.read_bytes())
            if all(is_complete_parquet(self.directory / name) for name in entry["files"]):
                return entry["value"]
        value = json.loads(json.dumps(compute(), default=str))
        write_json(entry_path, {"value": value, "files": [path.name for path in list(files) if path.exists()]})
        return value

    def retain_only(self, keys: Collection[str]) -> None:
        for path in self.directory.iterdir():
            if path.name.partition(".")[0] in keys:
                continue
            if path.is_dir():
                shutil.rmtree(path)
            else:
                path.unlink(missing_ok=True)


def is_complete_parquet(path: Path) -> bool:
    """Return True if `path` ends in a parquet footer. Cache files are not synced, so a crash can truncate one."""
    with suppress(OSError), path.open("rb") as file:
        file.seek(-4, 2)
        return file.read() == b"PAR1"
    return False
