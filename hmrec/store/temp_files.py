"""Temporary files that do not outlive a killed process: unnamed on Linux, and elsewhere removed by the next export."""

import fcntl
import os
import re
import shutil
import stat
import uuid
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from hmrec.engine.files import TEMP_SUFFIX, sync_to_disk

PART_FILE = re.compile(r"\.[0-9a-f]{12}" + re.escape(TEMP_SUFFIX))
DESCRIPTORS = Path("/proc/self/fd")
ACCESS_CONTROL_LIST = "system.posix_acl_access"
PRIVATE_MODE, DEFAULT_MODE = 0o600, 0o666


@contextmanager
def open_temp_file(directory: Path, mode: int = PRIVATE_MODE) -> Iterator[Path]:
    """Yield a path to a new, empty file on the file system of `directory`, which is removed when the block ends."""
    remove_part_files(directory)
    descriptor, path = _create_file(directory, mode)
    with _hold_lock(descriptor):
        try:
            yield path
        finally:
            if path.parent == directory:
                path.unlink(missing_ok=True)


@contextmanager
def open_temp_directory(parent: Path) -> Iterator[Path]:
    """Yield a new, private directory in `parent`, which is removed when the block ends."""
    remove_part_files(parent)
    path = _make_part_path(parent)
    try:
        path.mkdir(PRIVATE_MODE | stat.S_IXUSR)
        with _hold_lock(os.open(path, os.O_RDONLY)):
            yield path
    finally:
        shutil.rmtree(path, ignore_errors=True)


@contextmanager
def replace_file(target: Path, template: Path | None) -> Iterator[Path]:
    """Yield a temporary file, which replaces `target` in one step if the block succeeds.

    It gets the owner and the permissions of the file `template`, or with None those of a new file.
    """
    with open_temp_file(target.parent, PRIVATE_MODE if template else DEFAULT_MODE) as temp_path:
        yield temp_path
        if template:
            _copy_permissions(template, temp_path)
        sync_to_disk(temp_path)
        if temp_path.parent != DESCRIPTORS:
            temp_path.replace(target)
            return
        named_path = _make_part_path(target.parent)  # a link cannot replace a file
        try:
            os.link(temp_path, named_path, follow_symlinks=True)
            named_path.replace(target)
        finally:
            named_path.unlink(missing_ok=True)


def remove_part_files(directory: Path) -> None:
    """Remove the part-files that killed exports left in `directory`. A running export holds a lock on its own."""
    for path in directory.glob(f".*{TEMP_SUFFIX}"):
        if PART_FILE.fullmatch(path.name):
            with suppress(OSError), ExitStack() as stack:
                descriptor = os.open(path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK)
                stack.callback(os.close, descriptor)
                fcntl.flock(descriptor, fcntl.LOCK_SH | fcntl.LOCK_NB)
                (shutil.rmtree if path.is_dir() else os.unlink)(path)


@contextmanager
def _hold_lock(descriptor: int) -> Iterator[None]:
    """Mark the file as in use, and close `descriptor` when the block ends."""
    try:
        with suppress(OSError):  # not every file system has locks
            fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)


def _create_file(directory: Path, mode: int) -> tuple[int, Path]:
    if hasattr(os, "O_TMPFILE") and DESCRIPTORS.is_dir():
        with suppress(OSError):  # not every file system has unnamed files
            descriptor = os.open(directory, os.O_TMPFILE | os.O_RDWR, mode)
            return descriptor, DESCRIPTORS / str(descriptor)
    path = _make_part_path(directory)
    return os.open(path, os.O_CREAT | os.O_EXCL | os.O_RDWR, mode), path


def _make_part_path(directory: Path) -> Path:
    return directory / f".{uuid.uuid4().hex[:12]}{TEMP_SUFFIX}"


def _copy_permissions(source: Path, destination: Path) -> None:
    """Copy the owner, the group, the access control list and the mode. Another group gets no rights of the old one."""
    status = source.stat()
    for owner in (status.st_uid, -1):  # only root may give a file away
        with suppress(OSError):
            os.chown(destination, owner, status.st_gid)
            break
    if hasattr(os, "getxattr"):
        with suppress(OSError):
            os.removexattr(destination, ACCESS_CONTROL_LIST)  # inherited from the directory
        with suppress(OSError):
            os.setxattr(destination, ACCESS_CONTROL_LIST, os.getxattr(source, ACCESS_CONTROL_LIST))
    lost_rights = 0 if destination.stat().st_gid == status.st_gid else stat.S_IRWXG
    destination.chmod(stat.S_IMODE(status.st_mode) & ~lost_rights)
