"""How many cores and how much memory this process may use."""

import math
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath

CGROUP_ROOT = Path("/sys/fs/cgroup")
CGROUP_MEMBERSHIP = Path("/proc/self/cgroup")
USABLE_MEMORY_SHARE = 0.8


def get_resource_limits() -> tuple[int, int]:
    """Return the usable core count and 80 % of the usable memory in bytes.

    The limit of a cgroup binds all of its descendants, so the lowest limit of any ancestor applies.
    """
    core_limits = [os.process_cpu_count() or 1]
    memory_limits = [os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")]
    for directory in _list_cgroup_directories():
        memory_limits += _read_numbers(directory, "memory.max", "memory.high", "memory.limit_in_bytes")
        match _read_numbers(directory, "cpu.max", "cpu.cfs_quota_us", "cpu.cfs_period_us"):
            case [quota, period]:
                core_limits.append(math.ceil(quota / period))
    if (slurm_megabytes := os.environ.get("SLURM_MEM_PER_NODE", "")).isdecimal() and int(slurm_megabytes):
        memory_limits.append(int(slurm_megabytes) * 1_000_000)
    return min(core_limits), int(min(memory_limits) * USABLE_MEMORY_SHARE)


def _list_cgroup_directories() -> Iterator[Path]:
    """Yield the directories of this process's cgroups and of their ancestors, for cgroup v1 and v2."""
    with suppress(OSError):
        for line in CGROUP_MEMBERSHIP.read_text().splitlines():
            _, controllers, name = line.split(":", 2)
            cgroup = PurePosixPath(name.lstrip("/"))
            for ancestor in (cgroup, *cgroup.parents):
                yield CGROUP_ROOT / controllers / ancestor


def _read_numbers(directory: Path, *file_names: str) -> list[int]:
    """Return the numbers in those of the files that exist. `max` and -1, which mean no limit, are left out."""
    numbers = []
    for file_name in file_names:
        with suppress(OSError):
            numbers += [int(word) for word in (directory / file_name).read_text().split() if word.isdecimal()]
    return numbers
