"""The model section: the nodes behind the lists, each with its cost and a command that prints its rows."""

from collections import defaultdict

from hmrec.report.queries import Row
from hmrec.schema import COLD_START
from hmrec.store.build_reader import BuildReader, fetch_values, run_query
from hmrec.store.invocation import format_options
from hmrec.store.layout import FORMAT
from hmrec.store.replay import replay_customers

GROUP_ORDER = ["staging", "history", "ranker", "candidates", "features", "recipes", "serving"]


def describe_graph(build: BuildReader) -> Row:
    """Return the values for graph.html: the nodes by group, each group in execution order."""
    executions: dict[str, list[Row]] = defaultdict(list)
    for execution in build.manifest.nodes:
        executions[execution["name"]].append(execution)
    nodes = [
        node | _summarize_executions(executions[node["name"]], str(build.manifest.cutoff))
        for node in build.manifest.graph
    ]
    commands = _build_commands(build, nodes)
    groups: dict[str, list[Row]] = {group: [] for group in GROUP_ORDER}
    for node in nodes:
        groups.setdefault(node["group"], []).append(node | {"command": commands.get(node["name"])})
    return {
        "nodes": [node for group in groups.values() for node in group],
        "default_node": max(nodes, key=lambda node: (node["group"] != "staging", len(node["parents"])))["name"],
    }


def _summarize_executions(executions: list[Row], cutoff: str) -> Row:
    """Return the seconds over all cut-offs, and the row count at the latest cut-off that has one."""
    counted = [execution for execution in executions if execution["rows"] is not None]
    latest = max(counted, key=lambda execution: execution["cutoff"] or cutoff, default={"rows": None, "cutoff": None})
    statuses = {execution["status"] for execution in executions}
    return {
        "rows": latest["rows"],
        "training_cutoff": latest["cutoff"] if latest["cutoff"] != cutoff else None,
        "seconds": sum(execution["seconds"] for execution in executions),
        "cutoff_count": len({execution["cutoff"] for execution in executions}),
        "status": next((status for status in ("ran", "view") if status in statuses), "cached"),
    }


def _build_commands(build: BuildReader, nodes: list[Row]) -> dict[str, str]:
    """Return `hmrec show` for each node where that prints rows, or else a command that computes the node again."""
    out_option = format_options(build.manifest).get("out")
    suffix = f" {out_option}" if out_option else ""
    showable = _find_showable_nodes(build, nodes)
    commands = {}
    for node in nodes:
        name = node["name"]
        if name in showable:
            commands[name] = f"hmrec show {name}{suffix}"
        elif build.manifest.format == FORMAT:  # an older build may have nodes that no longer exist
            overrides = {"cutoff": node["training_cutoff"]} if node["training_cutoff"] else {}
            select = " ".join(["hmrec build", *format_options(build.manifest, **overrides).values(), "--select", name])
            commands[name] = f"{select} && hmrec query 'from selection.main.{name} limit 50'{suffix}"
    return commands


def _find_showable_nodes(build: BuildReader, nodes: list[Row]) -> set[str]:
    """Return the nodes that `hmrec show` accepts, without those for which it would print none of their rows."""
    per_customer = {node["name"] for node in build.plan["nodes"]}
    showable = per_customer | build.view_names
    with replay_customers(build, fetch_values(run_query(build, "sampled_customer_codes")) or [COLD_START]) as cursor:
        for node in nodes:
            name = node["name"]
            may_be_empty = node["rows"] != 0 if name in per_customer else bool(node["training_cutoff"] and node["rows"])
            if name in showable and may_be_empty and not cursor.table(name).limit(1).fetchall():
                showable.remove(name)
    return showable
