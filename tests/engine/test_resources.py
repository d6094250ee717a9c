"""Core and memory limits from cgroups."""

import pytest

from hmrec.engine import resources


@pytest.mark.parametrize(
    ("membership", "files", "expected"),
    [
        ("0::/", {"memory.max": "1000", "cpu.max": "150000 100000"}, (2, 800)),
        ("0::/a/b", {"a/memory.max": "1000", "a/b/memory.max": "max", "a/cpu.max": "100000 100000"}, (1, 800)),
        ("0::/a/b", {"a/memory.max": "1000", "a/b/memory.high": "500", "a/b/cpu.max": "max 100000"}, (8, 400)),
        (
            "4:memory:/a/b\n3:cpu,cpuacct:/a/b",
            {
                "memory/a/memory.limit_in_bytes": "1000",
                "memory/a/b/memory.limit_in_bytes": "9223372036854771712",
                "cpu,cpuacct/a/cpu.cfs_quota_us": "300000",
                "cpu,cpuacct/a/cpu.cfs_period_us": "100000",
                "cpu,cpuacct/a/b/cpu.cfs_quota_us": "-1",
                "cpu,cpuacct/a/b/cpu.cfs_period_us": "100000",
            },
            (3, 800),
        ),
    ],
)
def test_lowest_limit_of_any_ancestor_applies(monkeypatch, tmp_path, membership, files, expected):
    for name, text in {**files, "membership": membership}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text + "\n")
    monkeypatch.setattr(resources, "CGROUP_ROOT", tmp_path)
    monkeypatch.setattr(resources, "CGROUP_MEMBERSHIP", tmp_path / "membership")
    monkeypatch.setattr("os.process_cpu_count", lambda: 8)
    assert resources.get_resource_limits() == expected


def test_machine_limits_apply_without_cgroups(monkeypatch, tmp_path):
    monkeypatch.setattr(resources, "CGROUP_MEMBERSHIP", tmp_path / "missing")
    monkeypatch.setattr("os.process_cpu_count", lambda: 8)
    monkeypatch.setattr("os.sysconf", lambda name: 100)
    assert resources.get_resource_limits() == (8, 8000)
