"""Freezes a project as the installed hmrec leaves it: `PYTHONPATH=tests python tests/store/freeze.py`.

Freeze a format once, with the release that introduces it. Later versions are tested against that archive, which holds
the shop, its models, its build directory without the cache, and the output that the release gave.
"""

import contextlib
import hashlib
import json
import shutil
import tarfile
import tempfile
from pathlib import Path

from shops import FAST_SETTINGS, run_cli, run_cli_json, write_shop

import hmrec
from hmrec.config import flatten_keys

FROZEN = Path(__file__).with_name("frozen")
MODELS = Path(__file__).with_name("frozen_models")
EJECTED_MODELS = ["popularity", "sales", "last_purchases"]
SETTINGS = dict(flatten_keys(FAST_SETTINGS)) | {
    "vars.sign": 1,
    "ranker.skip": "other_colours",
    "lists.tea.k": 3,
    "lists.tea.recipe": "by_margin",
}
QUERY_COMMANDS = [
    "recommend c001",
    "recommend",
    "recommend --basket a16 a20",
    "recommend c001 --list tea",
    "recommend --basket a16 --customer c001",
    "similar a16",
    "together a16 a20",
    "explain c001",
    "explain c001 a59",
    "audience a16 -n 5 --holdout 50%",
    "query 'from popularity order by all'",
    "query \"from last_purchases_at('2024-02-01', n := 1) order by all\"",
    "query 'from backtest_summary order by all'",
]
EXPORT_ARGUMENTS = ["lists.csv", "wide.csv --format wide", "lists.jsonl", "submission.csv"]
RULES = {
    "none": {},
    "filters": {"where": "margin > 0", "exclude_bought": 10},
    "caps": {"exclude_bought": True, "max_per": {"product": 1, "category": 4}},
}
TABLES = [
    *("sales", "history", "articles", "catalogue", "customer_details", "article_rules", "customers"),
    *("customer_history", "customer_articles", "popularity", "last_purchases", "ground_truth", "ledger"),
    *("rejected_lines", "recommendations", "named_export", "source_recall", "feature_gain", "ranker_trees"),
    *("article_vectors", "backtest_summary", "backtest_weeks", "backtest_splits", "backtest_comparisons"),
    "backtest_customers",
]


def compute_checksum(text):
    return hashlib.sha256(text.encode()).hexdigest()


def collect_outputs(commands):
    """Return the JSON of each query command, or the checksum of each export, for the build in this directory."""
    outputs = {}
    for command in commands:
        if command in EXPORT_ARGUMENTS:
            path = Path(run_cli(f"export {command}").stdout.strip())
            outputs[command] = compute_checksum("".join(sorted(path.open())))
            path.unlink()
        else:
            outputs[command] = run_cli_json(command)
    return outputs


def collect_columns():
    with hmrec.Result() as result:
        return {name: result.sql(f"from {name}").columns for name in TABLES}


def compute_list_checksum(recipe, rules):
    """Return a checksum of the lists that `recipe`, which needs no training, makes for the shop in `data`."""
    with hmrec.Project("data", "plain", config="", models="none").build(recipe=recipe, rules=RULES[rules]) as result:
        return compute_checksum(str(result.recommendations.order("customer_id, rank").fetchall()))


def freeze_project():
    write_shop(Path("data"))
    list_checksums = {
        f"{recipe} {rules}": compute_list_checksum(recipe, rules)
        for recipe in ("popular", "repurchase", "own_purchases")
        for rules in RULES
    }
    shutil.rmtree("plain")
    shutil.copytree(MODELS, "sql", ignore=shutil.ignore_patterns("__pycache__"))
    run_cli("init data " + " ".join(f"--set {key}={value}" for key, value in SETTINGS.items()))
    for name in EJECTED_MODELS:
        path = Path(run_cli(f"eject {name}").stdout.strip())
        path.write_text(path.read_text().replace("1 / age", "1 / sqrt(age)"))
    run_cli("evaluate")
    run_cli("build --recipe popular")
    run_cli("build")
    outputs = collect_outputs([*QUERY_COMMANDS, *EXPORT_ARGUMENTS])
    expected = {"answers": outputs, "columns": collect_columns(), "lists": list_checksums}
    Path("expected.json").write_text(json.dumps(expected))
    shutil.rmtree("build/.hmrec/cache")
    Path("build/.hmrec/written.json").unlink()  # it holds the paths of the exports, which are gone
    for path in Path("build/.hmrec/published").glob("*/*.json"):
        # A plan names a user's step by its path, which must lead to the file wherever the archive is unpacked.
        directory = "." if path.name.startswith("plan.") else "/shop"
        path.write_text(path.read_text().replace(str(Path.cwd()), directory))
    version = json.loads(Path("build/run.json").read_text())["format"]
    with tarfile.open(FROZEN / f"project_{version}.tar.xz", "w:xz") as archive:
        for path in sorted(Path().iterdir()):
            archive.add(path)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as directory, contextlib.chdir(directory):
        freeze_project()
