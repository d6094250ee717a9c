"""Migrations of run.json and plan.json to the current format, applied on load. The stored files are not changed."""

from datetime import date, timedelta
from pathlib import Path
from typing import Any

FORMAT_1_STEPS = {
    ("hmrec.learn.neighbours:nearest", "sum_of_cosines"): (
        "itemcf_neighbours",
        ["itemcf_profiles", "itemcf_vectors", "searched_articles", "excluded_pairs"],
    ),
    ("hmrec.learn.neighbours:nearest", "cosine_of_sum"): (
        "product2vec_neighbours",
        ["product2vec_profiles", "product2vec_vectors", "searched_articles", "excluded_pairs"],
    ),
    ("hmrec.learn.neighbours:match", "cosine_of_sum"): (
        "cosine_matches",
        ["profiles", "vectors", "pairs"],
    ),
    ("hmrec.learn.ranker:score", None): ("ranker_scores", ["ranker_features", "ranker_trees"]),
}
"""By import path and measure: the step that does the same today, and its parameters in the stored order."""
FORMAT_2_VECTOR_VIEWS = ("tower_model", "profiled_customers")
FORMAT_2_VECTOR_STEP: dict[str, Any] = {
    "name": "customer_vectors",
    "step": "customer_vectors",
    "inputs": {
        "ranker_profiles": "ranker_profiles",
        "searched_customers": "profiled_customers",
        "tower_model": "tower_model",
    },
}
"""With those views, it makes the inputs of the current two-tower steps from the tables of format 2."""
FORMAT_2_STEPS = {
    "ranker_nearest": {
        "searched_customers": "searched_customers",
        "ranker_pools": "ranker_pools",
        "masked_pairs": "unwanted_pairs",
    },
    "ranker_matches": {"matched_purchases": "ranker_profiles", "shortlist": "shortlist_pairs"},
}
"""Each step that reads those nodes, with its other inputs."""
FORMAT_2_PARAMETERS = {"given_articles": "query_articles", "offered_articles": "target_articles"}
"""The parameters of built-in steps that have been renamed."""


def migrate_manifest(stored: dict[str, Any], directory: Path) -> dict[str, Any]:
    """Return the contents of the run.json in the published `directory` with the fields of `RunManifest`."""
    if stored["format"] < 2:
        stored = _migrate_manifest_1_to_2(stored, directory)
    if stored["format"] < 3:
        stored = _migrate_manifest_2_to_3(stored)
    return stored


def _migrate_manifest_1_to_2(stored: dict[str, Any], directory: Path) -> dict[str, Any]:
    """Add the directories, which format 1 did not record, and what a build is compared with by the next."""
    settings = stored["settings"] | {"rules": stored["settings"]["rules"] | {"exclude_returned": False}}
    migrated = stored | {"settings": settings, "folders": {"working": Path.cwd(), "out": directory.parents[2]}}
    if "lists" not in stored:
        return migrated
    if settings["sample"] < 1:
        return migrated | {"is_trial": True}
    purchase_count = stored["ledger"]["kept"] + stored["ledger"]["guests"]
    last_day = None if settings["cutoff"] else date.fromisoformat(stored["cutoff"]) - timedelta(days=1)
    return migrated | {"whole_log": {"purchases": purchase_count, "last_day": last_day, "source": settings["source"]}}


def _migrate_manifest_2_to_3(stored: dict[str, Any]) -> dict[str, Any]:
    """Make the paths absolute, and rename `folders`, `whole_log` and a backtest's `lists`."""
    migrated = dict(stored)
    directories = migrated.pop("folders")
    working_directory = Path(directories["working"])
    if isinstance(migrated.get("lists"), str):
        migrated["tested_lists"] = migrated.pop("lists")
    migrated["log_totals"] = migrated.pop("whole_log", None) or {}
    return migrated | {
        "working_directory": working_directory,
        "output_directory": working_directory / directories["out"],
        "inputs": [working_directory / path for path in stored.get("inputs", ())],
    }


def migrate_plan(plan: dict[str, Any]) -> dict[str, Any]:
    """Return the contents of a plan.json in the current format."""
    if plan.get("format") == 2:
        related = {name: _migrate_format_2_nodes(nodes) for name, nodes in plan["related"].items()}
        return plan | {"nodes": _migrate_format_2_nodes(plan["nodes"]), "related": related}
    if "format" in plan:
        return plan
    status = _render_migration("format_1_article_status", rows=plan["standing"])
    nodes = [
        *map(_migrate_format_1_node, plan["nodes"]),
        {"name": "article_status", "origin": "explain", "sql": status, "code": ""},
    ]
    return {"nodes": nodes, "sources": plan["sources"], "meanings": plan["meanings"]}


def _render_migration(name: str, **variables: object) -> str:
    from hmrec.engine.statements import render_statement  # opening a current build does not import Jinja

    return render_statement(f"migrations.{name}", **variables)


def _migrate_format_2_nodes(nodes: list[dict[str, Any]]) -> list[dict[str, Any]]:
    migrated: dict[str, dict[str, Any]] = {}
    for stored in nodes:
        node = {"is_user_defined" if key == "own" else key: value for key, value in stored.items()}
        if node["step"] in FORMAT_2_STEPS and not node["code"]:
            views = [{"name": name, "sql": _render_migration(f"format_2_{name}")} for name in FORMAT_2_VECTOR_VIEWS]
            for added in (*views, FORMAT_2_VECTOR_STEP):
                options = node["options"] if "step" in added else {}
                migrated.setdefault(added["name"], {"origin": added["name"], "code": "", "options": options, **added})
            vectors = {"customer_vectors": "customer_vectors", "tower_model": "tower_model"}
            node = node | {"inputs": vectors | FORMAT_2_STEPS[node["step"]], "options": {}}
        elif node["step"] and not node["code"]:
            node["inputs"] = {FORMAT_2_PARAMETERS.get(name, name): table for name, table in node["inputs"].items()}
        migrated[node["name"]] = node
    return list(migrated.values())


def _migrate_format_1_node(node: dict[str, Any]) -> dict[str, Any]:
    migrated = {key: node[key] for key in ("name", "origin", "sql")} | {"code": ""}
    if node["function"]:
        step, parameters = FORMAT_1_STEPS[node["function"], node["options"].get("measure")]
        migrated |= {
            "step": step,
            "inputs": dict(zip(parameters, node["inputs"].values(), strict=True)),
            "streamed": parameters[0] if node["streamed"] else "",
            "options": {"list_depth": node["options"]["count"]} if "count" in node["options"] else {},
        }
    return migrated
