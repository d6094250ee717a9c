"""An export replaces only the content of its target: never an input, and never with part of a file."""

import os
import resource
import signal
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import xlsxwriter
from shops import run_cli, run_hmrec

import hmrec
from hmrec.store import temp_files


def test_inputs_and_settings_are_kept_even_after_the_project_has_moved(monkeypatch, tmp_path):
    Path("shop/data").mkdir(parents=True)
    monkeypatch.chdir("shop")
    with xlsxwriter.Workbook("data/orders.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["customer_id", "article_id", "date"])
        sheet.write_row(1, 0, ["ann", "hat", "2024-01-01"])
        sheet.write_row(2, 0, ["ann", "cap", "2024-01-01"])
    Path("deny.csv").write_text("cap\n")
    Path("hmrec.toml").write_text('source = "data"\nrecipe = "repurchase"\nrules.deny = "deny.csv"\n')
    run_cli("build")
    monkeypatch.chdir((tmp_path / "shop").rename(tmp_path / "moved"))
    for command in (
        "export data/orders.xlsx",
        "export deny.csv",
        "report --to hmrec.toml",
        "query 'select 1' --to deny.csv",
    ):
        path = Path(command.split()[-1])
        before = path.read_bytes()
        assert "input files" in run_cli(command, status=2).stderr
        assert path.read_bytes() == before


def limit_file_size():
    signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))


@pytest.mark.parametrize("name", ["lists.csv", "lists.xlsx", "lists.parquet"])
def test_write_that_fails_leaves_the_old_file_and_one_line(built, name):
    Path(name).write_text("old")
    completed = run_hmrec("export", name, "--out", built.out, preexec_fn=limit_file_size)
    assert completed.returncode == 1
    assert len(completed.stderr.splitlines()) == 1
    assert [(path.name, path.read_text()) for path in Path().iterdir()] == [(name, "old")]


@pytest.fixture(params=["unnamed", "named"])
def temp_file_kind(request, monkeypatch):
    if request.param == "named":
        monkeypatch.delattr(os, "O_TMPFILE", raising=False)


@pytest.mark.usefixtures("temp_file_kind")
@pytest.mark.parametrize("mode", [0o600, 0o640, 0o444])
def test_file_keeps_its_permissions_and_its_control_group_gets_them(earlier_build, mode):
    Path("ordinary").touch()
    path = earlier_build.export("mail.csv")
    assert path.stat().st_mode == Path("ordinary").stat().st_mode
    path.chmod(mode)
    earlier_build.export(path, holdout=0.3)
    assert [file.stat().st_mode & 0o777 for file in Path().glob("*.csv")] == [mode, mode]


@pytest.mark.usefixtures("temp_file_kind")
def test_failed_export_leaves_no_file_and_no_directory(earlier_build):
    failing = earlier_build.sql("select if(range < 300000, range, error('too late')) as n from range(400000)")
    for name, table in (("new/er/rows.csv", None), ("new/rows.parquet", None), ("new/site.sqlite", "rows")):
        with pytest.raises(hmrec.HmrecError, match="too late"):
            earlier_build.export(name, rows=failing, table=table)
    assert not list(Path().iterdir())


def test_link_is_followed(earlier_build, data):
    Path("www").mkdir()
    Path("lists.csv").symlink_to("www/lists.csv")
    for _ in range(2):  # first it dangles
        earlier_build.export("lists.csv")
        assert Path("lists.csv").is_symlink()
        assert Path("www/lists.csv").read_text().startswith("customer_id,rank")
    Path("log.csv").symlink_to(data / "orders.csv")
    assert "input files" in run_cli(f"export log.csv --out {earlier_build.out}", status=2).stderr


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_pipe_is_written_to(earlier_build, suffix):
    os.mkfifo(pipe := Path(f"pipe.{suffix}"))
    with ThreadPoolExecutor() as pool:
        expected = earlier_build.export(f"file.{suffix}").read_bytes()
        received = pool.submit(subprocess.check_output, ["cat", pipe], timeout=60)
        earlier_build.export(pipe)
        assert received.result() == expected
    assert pipe.is_fifo()


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="there is no /dev/full")
@pytest.mark.parametrize("options", [[], ["--where", "false"]])
def test_write_error_on_stdout_is_one_line(earlier_build, options):
    with Path("/dev/full").open("wb") as full:
        command = [sys.executable, "-m", "hmrec", "export", "-", "--out", earlier_build.out, *options]
        completed = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True, check=False)
    assert (completed.returncode, completed.stderr) == (1, "Error: Cannot write to stdout: No space left on device.\n")


def test_next_export_and_clean_remove_abandoned_part_files(shop, monkeypatch, tmp_path_factory):
    monkeypatch.delattr(os, "O_TMPFILE", raising=False)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path_factory.mktemp("temp")))
    result = shop.build()
    result.export("mail/a.csv")
    abandoned, foreign = Path("mail/.0123456789ab.unfinished"), Path("mail/.notes.unfinished")
    foreign.touch()
    workbook_directory = Path(tempfile.gettempdir(), ".0123456789ab.unfinished")
    with temp_files.open_temp_file(Path("mail")) as in_use:
        for remove in (lambda: result.export("mail/b.xlsx"), shop.clean):
            abandoned.touch()
            (workbook_directory / "rows").mkdir(parents=True)
            remove()
            assert [path.exists() for path in (abandoned, foreign, in_use)] == [False, True, True]
            assert not workbook_directory.exists()
