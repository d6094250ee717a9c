"""run.json: the typed record of a build, a backtest or a selection."""

import json
import os
from datetime import date
from pathlib import Path
from typing import Any, Literal

import msgspec
from msgspec import Struct, field

from hmrec.config import migrate_settings, resolve_paths
from hmrec.engine.cache import compute_digest
from hmrec.engine.files import get_file_state, write_json
from hmrec.errors import HmrecError
from hmrec.settings import Settings
from hmrec.store.layout import FORMAT, MANIFEST, read_versioned_json
from hmrec.store.migrations import migrate_manifest

type Row = dict[str, Any]
"""A row of a SQL model or of the engine's log, which defines its keys."""


class LogTotals(Struct, frozen=True):
    """The size of the log at the last unsampled build, with which the audit `log_is_whole` compares the next."""

    purchases: int = 0
    customer_purchases: int = 0
    last_day: date | None = None
    source: list[str] | None = None


class RunManifest(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """The contents of run.json. A field that does not apply to the kind of run has its default."""

    format: int = FORMAT
    """The format version that the file was written in."""
    settings: Settings
    """As they were given: relative paths start at `working_directory`."""
    working_directory: Path
    output_directory: Path
    inputs: list[Path] = []
    """The absolute path of each file that the run read."""
    input_states: str | None = None
    """The digest of those files' states, or None if the format did not record it."""
    notices: list[str] = []
    nodes: list[Row] = []

    # A build or a selection.
    recipe: str = ""
    cutoff: date | None = None
    ledger: dict[str, int] = {}
    columns: dict[str, list[str]] = {}
    reading: dict[str, str] = {}
    """How the input was read, which the next build of the same source must agree with."""
    images: Path | None = None
    selected: list[str] = []

    # A build.
    lists: Row = {}
    named_lists: dict[str, Row] = {}
    """The recipe, k and summary of each `[lists.NAME]`, whose own manifest is run.NAME.json."""
    changes: Row | None = None
    graph: list[Row] = []
    lists_identity: str | None = None
    """Equal for a build and a backtest of the same log, settings and models."""
    identity: str | None = None
    """Equal for two builds that would write the same files."""
    checksum: str | None = None
    """Equal for two builds with the same lists."""
    files: dict[str, list[int] | None] = {}
    """The state of each published file by name, or None for one that must not exist."""
    log_totals: LogTotals = field(default_factory=LogTotals)
    unchanged: bool = False
    is_trial: bool = False
    replaced_full_build: bool = False
    seconds: float = 0

    # A backtest.
    tested_lists: Literal["customers", "together"] = "customers"
    k: int | None = None
    horizon: int | None = None
    identities: dict[str, str] = {}
    """The `lists_identity` of each label in `recipes`."""
    recipes: dict[str, Row] = {}
    baselines: dict[str, Row] = {}

    def resolve_settings(self) -> Settings:
        """Return the settings with absolute paths, for use from any directory."""
        return migrate_settings(resolve_paths(self.settings, self.working_directory))

    def locate_path(self, path: str | Path, output_directory: Path) -> set[Path]:
        """Return the absolute `path` as recorded, and where it is if the project has moved with `output_directory`."""
        moved = output_directory.expanduser().resolve() / os.path.relpath(path, self.output_directory)
        return {Path(path).resolve(), moved.resolve()}

    def inputs_changed(self) -> bool:
        """Return True if an input file is known to have changed or moved since the run."""
        return self.input_states not in (None, digest_file_states(self.inputs))

    def to_dict(self) -> dict[str, Any]:
        """Return the manifest as JSON types."""
        values: dict[str, Any] = json.loads(json.dumps(msgspec.to_builtins(self, enc_hook=str)))  # tuples to lists
        return values


def digest_file_states(paths: list[Path]) -> str:
    return compute_digest([get_file_state(path) for path in sorted(paths)])


def read_manifest(directory: Path, name: str = MANIFEST) -> RunManifest:
    """Read the file `name` of a published `directory`, migrated from the format that it was written in."""
    stored = read_versioned_json(directory / name)
    try:
        return msgspec.convert(migrate_manifest(stored, directory), RunManifest, dec_hook=lambda _, text: Path(text))
    except (msgspec.ValidationError, KeyError) as error:
        raise HmrecError(f"{directory / name} is damaged ({error}). Delete {directory} and build again.") from None


def write_manifest(manifest: RunManifest, directory: Path, name: str = MANIFEST) -> None:
    write_json(directory / name, manifest.to_dict())
