"""The files of a published directory, and how to open them."""

import json
import shutil
import tempfile
import uuid
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import duckdb

from hmrec.engine.error_translation import translate_errors
from hmrec.engine.quoting import quote_identifier, quote_literal
from hmrec.engine.session import Connection, connect
from hmrec.errors import HmrecError
from hmrec.schema import STATE_DIRECTORY

FORMAT = 3
BUILD, EVALUATION, SELECTION = "current", "evaluation", "selection"
"""The targets: each is a symlink to the last good directory of its kind."""
PREVIOUS = "previous"
"""The symlink to the build that a rollback publishes."""
WRITTEN = "written.json"
"""The exports and reports that hmrec has written outside the directory."""
LISTS, SUBMISSION = "recommendations.parquet", "submission.csv"
MANIFEST, PLAN, REPORT, MARKER = "run.json", "plan.json", "report.html", "format.json"
REPORT_BACKTEST = "backtest.json"
"""In a build's directory: the manifest of the backtest that its report ran."""
DATABASES = {BUILD: "hmrec.duckdb", SELECTION: "selection.duckdb", EVALUATION: "evaluation.duckdb"}
MAIN_CATALOG = "main_lists"
"""The name under which a named list's database reads the tables that it shares with the main one."""
DUCKDB_SHARE = 0.6
"""DuckDB's share of the memory limit. The rest is for Python and for what DuckDB does not count."""


def read_versioned_json(path: Path) -> dict[str, Any]:
    """Read a JSON file of a published directory. Raise HmrecError if it is unreadable or of a newer format."""
    try:
        stored: dict[str, Any] = json.loads(path.read_text())
    except (OSError, ValueError) as error:
        raise HmrecError(f"{path} cannot be read ({error}). Delete {path.parent} and build again.") from None
    _require_format(stored.get("format", 0), path.parent)
    return stored


def check_format(out: Path) -> None:
    marker = out / STATE_DIRECTORY / MARKER
    with translate_errors(f"the build directory {out}"):
        try:
            version = int(json.loads(marker.read_text())["format"]) if marker.exists() else FORMAT
        except ValueError, KeyError, TypeError:
            raise HmrecError(f"{marker} is damaged. Delete {marker.parent} and build again.") from None
    _require_format(version, out)


def _require_format(version: int, path: Path) -> None:
    if version > FORMAT:
        raise HmrecError(
            f"{path} has format version {version}, from a newer hmrec; this one reads up to {FORMAT}. "
            "Upgrade hmrec, or choose another --out."
        )


def get_published(out: Path, target: str) -> Path | None:
    link = out.expanduser() / STATE_DIRECTORY / target
    return link.resolve() if link.exists() else None


def find_published(out: Path, first: str | None = None) -> dict[str, Path]:
    """Return the published directories by target, starting with `first`. Raise HmrecError if that is missing."""
    check_format(out.expanduser())
    targets = sorted(DATABASES, key=lambda target: target != first)
    directories = {target: path for target in targets if (path := get_published(out, target))}
    if not directories or (first and first not in directories):
        description, command = ("backtest", "evaluate") if first == EVALUATION else ("finished build", "build")
        raise HmrecError(f"There is no {description} in {out}. Run `hmrec {command}` first, or name another --out.")
    return directories


def get_file_name(name: str, list_name: str | None) -> str:
    """Return the name that the build's file `name` has for the named list `list_name`: run.json or run.NAME.json."""
    return name.replace(".", f".{list_name}.", 1) if list_name else name


def get_databases(directories: Mapping[str, Path], list_name: str | None = None) -> dict[str, Path]:
    """Return the database files of `directories` by catalog name. A named list's database is the catalog `hmrec`."""
    databases = {Path(DATABASES[target]).stem: path / DATABASES[target] for target, path in directories.items()}
    if list_name:
        databases[MAIN_CATALOG] = databases["hmrec"]
        databases["hmrec"] = directories[BUILD] / get_file_name(DATABASES[BUILD], list_name)
    return databases


def format_search_path(databases: Mapping[str, Path]) -> str:
    """Return the statement after which the views of `databases` are found by bare name."""
    return f"set search_path = {quote_literal(','.join(f'{name}.main' for name in databases if name != MAIN_CATALOG))}"


def format_attach(catalog_name: str, path: Path) -> str:
    return f"attach {quote_literal(str(path))} as {quote_identifier(catalog_name)} (read_only)"


def format_shell_setup(databases: Mapping[str, Path]) -> str:
    attachments = [format_attach(name, path) for name, path in databases.items()]
    return "; ".join(["set autoinstall_known_extensions = false", *attachments, format_search_path(databases)])


def open_databases(databases: Mapping[str, Path], memory_bytes: int) -> Connection:
    """Return a connection to a new DuckDB instance with `databases` attached read-only, which blocks no build."""
    spill_directory = Path(tempfile.gettempdir(), f"hmrec-{uuid.uuid4().hex}")
    connection = connect(temp_directory=str(spill_directory), memory_limit=f"{int(memory_bytes * DUCKDB_SHARE)}B")
    for name, path in databases.items():
        try:
            connection.execute(format_attach(name, path))
        except duckdb.IOException as error:
            if "lock" not in str(error):
                raise HmrecError(f"{path} cannot be opened: {error}") from None
            # A read-write shell locks readers out. An attached copy stays readable after it is unlinked.
            with tempfile.TemporaryDirectory() as directory:
                connection.execute(format_attach(name, Path(shutil.copy(path, directory))))
    return connection.execute(format_search_path(databases))
