"""The command-line options that reproduce a run's settings."""

import json
import shlex
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from hmrec.config import CONFIG_FILE, convert_to_dict, flatten_keys, load_settings, resolve_paths, update_settings
from hmrec.errors import UsageError
from hmrec.settings import Settings
from hmrec.store.manifest import RunManifest

NAMED_OPTIONS = ("recipe", "out", "cutoff", "articles", "customers")
"""The settings that have an option of the same name."""
EXECUTION_SETTINGS = ("threads", "memory_limit", "shards", "scheduler", "audits")
"""The settings that change no row."""


def format_options(manifest: RunManifest, **changes: object) -> dict[str, str]:
    """Return the option for each setting, with `changes`, that differs from hmrec.toml in the working directory."""
    directory, configured = manifest.working_directory, Settings()
    with suppress(UsageError):
        configured = load_settings(directory / CONFIG_FILE)
    requested = update_settings(manifest.settings, changes)
    configured_values = _flatten_settings(resolve_paths(configured, directory))
    requested_values = _flatten_settings(resolve_paths(requested, directory))
    return {
        key: shlex.join(_format_arguments(key, value))
        for key, value in _flatten_settings(requested).items()
        if requested_values[key] != configured_values.get(key) and key.partition(".")[0] not in EXECUTION_SETTINGS
    }


def _flatten_settings(settings: Settings) -> dict[str, Any]:
    return dict(flatten_keys(convert_to_dict(settings)))


def _format_arguments(key: str, value: Any) -> Iterator[str]:
    section, _, name = key.partition(".")
    if key == "source":
        yield from value
    elif section == "columns":
        for column in value or [""]:
            yield from ("--column", f"{name}={column}")
    elif key in NAMED_OPTIONS and value is not None:
        yield from (f"--{key}", str(value))
    elif section == "vars" or isinstance(value, bool):
        yield from ("--set", f"{key}={json.dumps(value)}")
    else:
        items = value if isinstance(value, list | tuple) else [] if value is None else [value]
        yield from ("--set", f"{key}={','.join(map(str, items)) or 'none'}")
