"""What an earlier hmrec stored is still read, and what a newer one stored is refused by name."""

import json
import re
import shutil
import tarfile
import tomllib
from collections import defaultdict
from pathlib import Path

import pytest
from end_to_end.processes import read_consistent_build
from exports.exported import read_export
from shops import LOG, build_lists, generate_log, run_cli, run_cli_json, run_hmrec, write_log
from store.freeze import FROZEN, collect_columns, collect_outputs, compute_list_checksum

import hmrec
from hmrec.config import CONFIG_FORMAT, convert_to_dict, flatten_keys
from hmrec.store.layout import FORMAT


@pytest.fixture(params=sorted(FROZEN.glob("project_*")), ids=lambda path: path.name)
def expected(request):
    """Unpack a frozen project into the working directory, and return the outputs of its release."""
    with tarfile.open(request.param) as archive:
        archive.extractall(filter="data")
    return json.loads(Path("expected.json").read_text())


def approximate_outputs(value):
    """Normalize outputs: vectors' last digits depend on the processor, and format 1 called a rank a place."""
    text = re.sub(r"place (?=\d)", "rank ", json.dumps(value))
    return json.loads(text, parse_float=lambda text: pytest.approx(float(text), abs=1e-4))


def drop_basket_scores(outputs):
    """Keep a basket's order only. On another processor, a cosine's last digit can cross a split of the stored trees."""
    return {
        command: [row | {"score": None} for row in output] if "--basket" in command else output
        for command, output in outputs.items()
    }


def test_stored_project_gives_the_same_outputs_and_a_report(expected):
    actual = collect_outputs(expected["answers"])
    assert drop_basket_scores(actual) == approximate_outputs(drop_basket_scores(expected["answers"]))
    assert "</html>" in Path(run_cli("report --projection pca").stdout.strip()).read_text()


@pytest.mark.parametrize("expected", [FROZEN / "project_2.tar.xz"], indirect=True, ids=["project_2"])
def test_stored_plan_exports_the_related_lists_of_its_release(expected):
    run_cli("export similar.csv --lists similar")
    exported = [row["related_id"] for row in read_export("similar.csv") if row["article_id"] == "a16"]
    assert exported == [row["article_id"] for row in expected["answers"]["similar a16"]]


def test_stored_project_builds_again_with_its_own_models_and_every_documented_column(expected):
    run_cli("evaluate")
    run_cli("build")
    assert read_consistent_build()
    columns = collect_columns()
    assert {
        name: [column for column in columns[name] if column in old] for name, old in expected["columns"].items()
    } == expected["columns"]
    with hmrec.Result() as result:
        assert result.run["changes"]["customers_added"] == 0
        assert len(result.sql("from source_recall where source = 'dear'")) == 1
        assert len(result.sql("from feature_gain where feature = 'usual_margin'")) == 1
    command = "query 'from popularity order by all'"
    assert run_cli_json(command) == expected["answers"][command]
    for recipe in ("by_margin", "shallow_ranker") if Path("sql/recipes").exists() else ():
        assert run_cli_json(f"build --recipe {recipe}")["lists"]["customers"] == 160


def test_stored_build_can_be_rolled_back_to(expected):
    stored_list = expected["answers"]["recommend c001"]
    run_cli("build --recipe repurchase")
    assert run_cli_json("recommend c001") != approximate_outputs(stored_list)
    run_cli("rollback")
    assert run_cli_json("recommend c001") == approximate_outputs(stored_list)


def test_stored_manifest_is_migrated_on_load(expected):
    manifest = hmrec.Result().manifest
    assert manifest.working_directory / "data/orders.csv" in manifest.inputs
    assert (manifest.log_totals.purchases, manifest.log_totals.last_day) == (len(LOG), LOG[-1][2])
    assert hmrec.Evaluation().manifest.tested_lists == "customers"
    assert "input files" in run_cli("export data/orders.csv", status=2).stderr


def test_recipes_without_training_make_the_lists_of_every_release():
    """Every frozen project has the same shop, so each case is built once."""
    expected_checksums = defaultdict(set)
    for path in FROZEN.glob("project_*"):
        with tarfile.open(path) as archive:
            archive.extractall(members=[item for item in archive if not item.name.startswith("build")], filter="data")
        for case, checksum in json.loads(Path("expected.json").read_text())["lists"].items():
            expected_checksums[case].add(checksum)
    assert expected_checksums
    assert {case: {compute_list_checksum(*case.split())} for case in expected_checksums} == expected_checksums


@pytest.mark.parametrize("version", range(1, CONFIG_FORMAT + 1))
def test_stored_settings_keep_their_meaning(version):
    stored = dict(
        flatten_keys(tomllib.loads(shutil.copy(FROZEN / f"hmrec_{version}.toml", Path("hmrec.toml")).read_text()))
    )
    del stored["format"]
    read = dict(flatten_keys(convert_to_dict(hmrec.Project().settings)))
    stored["columns.customer"] = [stored["columns.customer"]]
    assert {key: list(read[key]) if isinstance(read[key], tuple) else read[key] for key in stored} == stored


@pytest.mark.parametrize("file", [".hmrec/format.json", "run.json"])
def test_newer_build_directory_is_refused_and_unchanged(file):
    write_log(generate_log())
    build_lists()
    path = Path("build", file)
    path.write_text(json.dumps(json.loads(path.read_text()) | {"format": FORMAT + 1}))
    before = sorted(Path("build").rglob("*"))

    for use in (lambda: build_lists(k=3), lambda: hmrec.Result("build")):
        with pytest.raises(hmrec.HmrecError, match=f"format version {FORMAT + 1}, from a newer hmrec"):
            use()
    assert sorted(Path("build").rglob("*")) == before


def test_newer_settings_are_refused():
    Path("hmrec.toml").write_text(f"format = {CONFIG_FORMAT + 1}\nunheard_of = 1\n")
    completed = run_hmrec("build", "log.csv")
    assert completed.returncode == 2 and f"format version is {CONFIG_FORMAT + 1}" in completed.stderr
