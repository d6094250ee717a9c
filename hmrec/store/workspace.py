"""The build directory: its lock, its cache, and the symlinks that publish a finished run.

All of hmrec's files are under `.hmrec`. Beside it are only symlinks into the published directories.
"""

import fcntl
import filecmp
import json
import os
import re
import shutil
import threading
import uuid
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from hmrec.engine.cache import Cache
from hmrec.engine.error_translation import translate_errors
from hmrec.engine.files import TEMP_SUFFIX, sync_to_disk, write_atomically, write_json
from hmrec.engine.session import StoppedError
from hmrec.errors import HmrecError, UsageError
from hmrec.schema import STATE_DIRECTORY
from hmrec.store.layout import BUILD, DATABASES, FORMAT, MARKER, PREVIOUS, check_format, get_published

MAX_CACHED_RUNS = 6
ROLLBACK_TARGETS = "rollback.json"
"""In a build's directory: the names of the builds that are kept for a rollback, in order."""
UNSUPPORTED_PATH_CHARACTER = re.compile(r"[?\\\n\r\udc80-\udcff]")
"""DuckDB takes a question mark for a URL's query and a backslash for a separator, and needs UTF-8."""


class Workspace:
    def __init__(self, out: Path) -> None:
        self.out = out.expanduser().absolute()
        self.home = self.out / STATE_DIRECTORY
        self.cache = Cache(self.home / "cache")
        self.scratch, self._published, self._runs = (self.home / name for name in ("scratch", "published", "runs"))
        self._marker, self._lock_path = self.home / MARKER, self.home / "lock"
        self._temporary_directories = (self.scratch, self.home / "inputs")
        self._is_locked, self._mutex = False, threading.Lock()

    @contextmanager
    def hold_lock(self) -> Iterator[None]:
        """Hold the directory's lock for one run. The kernel releases it when the process ends."""
        check_format(self.out)
        with translate_errors(self._error_origin):
            self._create_home()
            lock = self._lock_path.open("w")
        with lock:
            with translate_errors(self._error_origin):
                try:
                    fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                except BlockingIOError:
                    raise HmrecError(
                        f"Another hmrec run is already using {self.out}. Wait, or choose another --out."
                    ) from None
                for directory in (self.cache.directory, self._published, self._runs):
                    directory.mkdir(exist_ok=True)
                self._restore_links()
                self._remove_stale_files()
                self.scratch.mkdir(exist_ok=True)
            self._is_locked = True
            try:
                yield
            finally:
                with self._mutex, suppress(OSError):  # the next run removes what remains
                    self._is_locked = False
                    self._remove_stale_files()

    def get_published(self, target: str) -> Path | None:
        return get_published(self.out, target)

    def create_directory(self) -> Path:
        directory = self._published / uuid.uuid4().hex[:12]
        with self._guard_mutation():
            directory.mkdir()
        return directory

    def check_file_names(self, names: Iterable[str]) -> None:
        """Raise UsageError if publishing `names` would replace a file that hmrec did not create."""
        for name in names:
            path = self.out / name
            if os.path.lexists(path) and not self._is_published_link(path):
                raise UsageError(f"{path} was not made by hmrec and would be replaced. Move it, or change --out.")

    def list_builds(self) -> list[Path]:
        """Return the directories of the published build and of its rollback targets, in that order."""
        current = self.get_published(BUILD)
        if current is None:
            return []
        try:
            names = json.loads((current / ROLLBACK_TARGETS).read_text())
        except FileNotFoundError:  # formats 1 and 2 have only the link
            names = [previous.name] if (previous := self.get_published(PREVIOUS)) and previous != current else []
        return [current, *filter(Path.is_dir, (self._published.resolve() / name for name in names))]

    def publish(
        self, target: str, directory: Path, names: Iterable[str], rollback_targets: Sequence[Path] = ()
    ) -> None:
        """Point `target`, and through it each file in `names`, to `directory`.

        A build's `rollback_targets` are stored in its own directory, so the last rename commits both at once.
        """
        with translate_errors(self._error_origin):
            for path in (*directory.iterdir(), directory):
                sync_to_disk(path)
        with self._guard_mutation():
            write_json(self._marker, {"format": FORMAT})
            sync_to_disk(self._marker)
            for name in names:
                self.link_file(target, name)
            if target == BUILD:
                builds = self.list_builds()
                if builds and not (builds[0] / ROLLBACK_TARGETS).exists():
                    _write_rollback_targets(builds[0], builds[1:])
                _write_rollback_targets(directory, rollback_targets)
                self._link_previous(rollback_targets)
            self._link_target(target, directory)
            sync_to_disk(self.home)

    def clean(self) -> list[Path]:
        """Remove everything but the published build, and return the paths that could not be removed."""
        with self._guard_mutation():
            current = self.get_published(BUILD)
            if current:
                _write_rollback_targets(current, [])
            for target in set(DATABASES) - {BUILD}:
                (self.home / target).unlink(missing_ok=True)
            self.cache.retain_only(())
            for record in self._runs.iterdir():
                record.unlink()
            self._remove_stale_files()
            paths = [*self._published.iterdir(), *self.cache.directory.iterdir(), *self._temporary_directories]
            return [path for path in paths if path.exists() and path.resolve() != current]

    def _link_previous(self, rollback_targets: Sequence[Path]) -> None:
        """Point the link `previous`, which only mirrors ROLLBACK_TARGETS, to the first of `rollback_targets`."""
        if not rollback_targets:
            (self.home / PREVIOUS).unlink(missing_ok=True)
        elif self.get_published(PREVIOUS) != rollback_targets[0]:
            self._link_target(PREVIOUS, rollback_targets[0])

    def _link_target(self, target: str, directory: Path) -> None:
        with write_atomically(self.home / target) as link:
            link.symlink_to(self._published.relative_to(self.home) / directory.name)

    def _restore_links(self) -> None:
        """Restore the symlinks in a copy that dereferenced them, as `cp -rL` does."""
        for target in (*DATABASES, PREVIOUS):
            if (copy := self.home / target).is_dir() and not copy.is_symlink():
                for original in copy.iterdir():
                    public_path = self.out / original.name
                    if (
                        target != PREVIOUS
                        and public_path.is_file()
                        and filecmp.cmp(public_path, original, shallow=False)
                    ):
                        public_path.unlink()
                        self.link_file(target, original.name)
                self._link_target(target, copy.rename(self._published / uuid.uuid4().hex[:12]))

    def link_file(self, target: str, name: str) -> None:
        self.check_file_names([name])
        with translate_errors(self._error_origin), suppress(FileExistsError):
            (self.out / name).symlink_to(Path(STATE_DIRECTORY, target, name))

    def prune_cache(self, run_kind: str) -> None:
        """Record the cache entries that `run_kind` used, and delete those that none of the latest kinds used."""
        with self._guard_mutation():
            write_json(self._runs / f"{run_kind}.json", sorted(self.cache.used))
            records = sorted(self._runs.glob("*.json"), key=lambda path: path.stat().st_mtime_ns)
            for record in records[:-MAX_CACHED_RUNS]:
                record.unlink()
            retained: set[str] = set()
            for record in records[-MAX_CACHED_RUNS:]:
                with suppress(ValueError):  # truncated by a power failure
                    retained.update(json.loads(record.read_text()))
            self.cache.retain_only(retained)

    @property
    def _error_origin(self) -> str:
        return f"the build directory {self.out}"

    @contextmanager
    def _guard_mutation(self) -> Iterator[None]:
        """Raise StoppedError once the lock is released: after Ctrl-C, a thread may outlive its run."""
        with self._mutex, translate_errors(self._error_origin):
            if not self._is_locked:
                raise StoppedError
            yield

    def _create_home(self) -> None:
        if match := UNSUPPORTED_PATH_CHARACTER.search(f"{self.out}{self.out.resolve()}"):
            raise UsageError(f"DuckDB cannot keep a database under a path with {match[0]!r}. Change --out.")
        for path in (self.home, *self.home.parents):
            if path.is_file():
                raise UsageError(f"--out needs {path} to be a directory, and it is a file.")
        self.home.mkdir(parents=True, exist_ok=True)
        if any(self.home.iterdir()) and not self._lock_path.exists() and not self._marker.exists():
            raise UsageError(f"{self.home} was not made by hmrec. Move it, or change --out.")

    @staticmethod
    def _is_published_link(path: Path) -> bool:
        return path.is_symlink() and path.readlink().parts[:1] == (STATE_DIRECTORY,)

    def _remove_stale_files(self) -> None:
        """Remove what failed and replaced runs left, except directories whose database is open."""
        builds = self.list_builds()
        self._link_previous(builds[1:])
        referenced_names = {path.name for path in (*builds, *map(self.get_published, DATABASES)) if path}
        for directory in (self.home, self.cache.directory, self._runs, *self._published.iterdir()):
            temp_paths = list(directory.glob(f".*{TEMP_SUFFIX}"))
            if temp_paths and not _has_open_database(directory):  # a report writes to an open build without the lock
                for path in temp_paths:
                    with suppress(OSError):
                        path.unlink()
        for directory in (*self._temporary_directories, *self._published.iterdir()):
            if directory.name not in referenced_names and not _has_open_database(directory):
                shutil.rmtree(directory, ignore_errors=True)
        for path in self.out.iterdir():
            if self._is_published_link(path) and not path.exists():
                path.unlink()


def _write_rollback_targets(directory: Path, targets: Sequence[Path]) -> None:
    with write_atomically(directory / ROLLBACK_TARGETS) as temp_path:
        temp_path.write_text(json.dumps([target.name for target in targets]))
        sync_to_disk(temp_path)
    sync_to_disk(directory)


def _has_open_database(directory: Path) -> bool:
    return any(map(_is_open, directory.glob("*.duckdb")))


def _is_open(database: Path) -> bool:
    """Return True if a shell or a `Result` has `database` open, and so needs its directory for WAL and spill files."""
    with suppress(OSError):
        database_stat = database.stat()
        for descriptor in Path("/dev/fd").iterdir():  # POSIX locks do not conflict within one process
            with suppress(OSError):
                if os.path.samestat(os.fstat(int(descriptor.name)), database_stat):
                    return True
    try:
        with database.open("r+b") as file:
            fcntl.lockf(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError as error:
        return isinstance(error, BlockingIOError)
    return False
