"""Writes a file that a user named: whole or not at all, and never over anything that the project reads."""

import fnmatch
import json
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import takewhile
from pathlib import Path

from hmrec.engine.error_translation import translate_errors
from hmrec.engine.files import get_file_state, write_json
from hmrec.errors import HmrecError, UsageError
from hmrec.schema import STATE_DIRECTORY
from hmrec.store.build_reader import BuildReader
from hmrec.store.layout import WRITTEN
from hmrec.store.manifest import RunManifest, read_manifest
from hmrec.store.temp_files import open_temp_file, remove_part_files, replace_file

PROJECT_SUFFIXES = (".toml", ".sql", ".py")


@contextmanager
def open_output(build: BuildReader, path: Path, permissions_from: Path | None = None) -> Iterator[Path]:
    """Yield a temporary file, whose content goes to `path` if the block succeeds.

    A link is followed, and a pipe or a device is written to. A file keeps its permissions, and a new one gets those
    of `permissions_from` if that exists.
    """
    with translate_errors(f"writing {path}"):
        if is_special_file(path):
            with open_temp_file(Path(tempfile.gettempdir())) as temp_path:
                yield temp_path
                with temp_path.open("rb") as file, path.open("wb") as stream:
                    shutil.copyfileobj(file, stream)
            return
        target = path.resolve()
        refuse_build_file(path)
        if target.is_dir():
            raise UsageError(f"{path} is a directory. Name a file.")
        if target.exists() and _is_input(build, target):
            raise UsageError(f"{path} is one of the project's input files. Choose another name.")
        template = next((file for file in (target, permissions_from) if file and file.exists()), None)
        with create_parents(target), replace_file(target, template) as temp_path:
            yield temp_path
    with suppress(HmrecError):  # a read-only build can be exported too
        current = {
            name: state for name, state in _read_outputs(build.out).items() if get_file_state(Path(name)) == state
        }
        write_json(build.out.expanduser() / STATE_DIRECTORY / WRITTEN, current | {str(target): get_file_state(target)})


@contextmanager
def create_parents(path: Path) -> Iterator[None]:
    """Create the missing parent directories of `path`, and remove them again if the block fails."""
    missing = list(takewhile(lambda directory: not directory.exists(), path.absolute().parents))
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        yield
    except BaseException:
        with suppress(OSError):
            for directory in missing:
                directory.rmdir()
        raise


def is_special_file(path: Path) -> bool:
    return path.exists() and not (path.is_file() or path.is_dir())


def refuse_build_file(path: Path) -> None:
    if STATE_DIRECTORY in path.resolve().parts:
        raise UsageError(f"{path} is one of the build's own files. Choose another name.")


def is_sent_location(build: BuildReader, path: Path) -> bool:
    """Return True if rules.exclude_sent takes in `path`."""
    patterns = build.manifest.resolve_settings().rules.exclude_sent
    return any(_is_within(path.resolve(), location) for location in _locate_all(build, build.manifest, patterns))


def remove_own_output(build: BuildReader, path: Path) -> None:
    """Remove `path` if it is as hmrec wrote it, and the project does not read it."""
    if _is_own_output(build, path.resolve()) and not _is_input(build, path.resolve()):
        path.unlink()


def remove_output_part_files(output_directory: Path) -> None:
    """Remove what killed exports left in the build directory, in TMPDIR and beside the files that hmrec has written."""
    parents = {Path(name).parent for name in _read_outputs(output_directory)}
    for directory in {output_directory.expanduser(), Path(tempfile.gettempdir()), *parents}:
        remove_part_files(directory)


def _read_outputs(output_directory: Path) -> dict[str, list[int]]:
    """Return the state of each file that hmrec has written outside the build directory, by its absolute path."""
    try:
        return dict(json.loads((output_directory.expanduser() / STATE_DIRECTORY / WRITTEN).read_text()))
    except OSError, ValueError:
        return {}


def _is_own_output(build: BuildReader, target: Path) -> bool:
    return target.exists() and _read_outputs(build.out).get(str(target)) == get_file_state(target)


def _is_input(build: BuildReader, target: Path) -> bool:
    """Return True for an input file, including an unread one in a source directory that hmrec did not write."""
    if target.suffix.lower() in PROJECT_SUFFIXES:
        return True
    is_own_output = _is_own_output(build, target)
    manifests = [read_manifest(directory) for directory in list(build.directories.values())[1:] if directory.exists()]
    for manifest in (build.manifest, *manifests):
        if target in _locate_all(build, manifest, manifest.inputs):
            return True
        settings = manifest.resolve_settings()
        names = [*settings.source, settings.articles, settings.customers, settings.rules.allow, settings.rules.deny]
        for location in _locate_all(build, manifest, filter(None, names)):
            if target == location or (not is_own_output and _is_within(target, location)):
                return True
    return False


def _locate_all(build: BuildReader, manifest: RunManifest, names: Iterable[str | Path]) -> set[Path]:
    return {location for name in names for location in manifest.locate_path(name, build.out)}


def _is_within(target: Path, location: Path) -> bool:
    """Return True if `location`, a file, a directory or a glob, takes in `target`."""
    return target.is_relative_to(location) or fnmatch.fnmatch(str(target), str(location))
