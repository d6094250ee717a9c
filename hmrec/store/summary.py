"""The summary of a build that `hmrec build` prints."""

from hmrec.display import TextTable
from hmrec.engine.quoting import quote_identifier
from hmrec.store.build_reader import BuildReader
from hmrec.store.layout import DATABASES, EVALUATION, MANIFEST, SELECTION
from hmrec.store.manifest import Row, RunManifest


def summarize_build(build: BuildReader) -> list[TextTable | str]:
    manifest = build.manifest
    if build.target == EVALUATION:
        return [f"A backtest in {build.out}"]
    columns = ", ".join(f"{role} = {' + '.join(names)}" for role, names in manifest.columns.items())
    row_counts = ", ".join(f"{count:,} {reason.replace('_', ' ')}" for reason, count in manifest.ledger.items())
    lines = [f"Columns: {columns}", f"Rows: {row_counts}"]
    if build.target == SELECTION:
        rows = [
            [name, len(build.connection.table(f"selection.coded.{quote_identifier(name)}"))]
            for name in manifest.selected
        ]
        location = f"The selection is in {build.out / DATABASES[SELECTION]}. The published lists were left alone."
        return ["\n".join(lines), TextTable(["node", "rows"], rows), location]
    summary = {"recipe": manifest.recipe, "k": manifest.settings.k, **manifest.lists}
    lines.append(f"Lists: {_format_list_summary(summary, manifest)}")
    if not build.list_name:
        for name, summary in manifest.named_lists.items():
            lines.append(f"List {name}: {_format_list_summary(summary, manifest)}")
    if manifest.unchanged:
        lines.append("Since the last build: nothing has changed")
    elif changes := manifest.changes:
        churn = "" if changes["churn"] is None else f"; list churn {changes['churn']:.1%}"
        lines.append(
            f"Since the last build: {changes['customers_added']:,} customers added, "
            f"{changes['customers_dropped']:,} dropped{churn}; "
            f"refilled slots {changes['refilled_share_before']:.1%} -> {manifest.lists['refilled_share']:.1%}"
        )
    if manifest.replaced_full_build:
        lines.append(
            "This trial, on a sample or an earlier cut-off, has replaced a full build: `hmrec rollback` undoes it"
        )
    file_names = [name for name, state in manifest.files.items() if state]
    lines.append(f"In {build.out}: {', '.join([*file_names, MANIFEST])} ({manifest.seconds:.1f} s)")
    return ["\n".join(lines)]


def _format_list_summary(summary: Row, manifest: RunManifest) -> str:
    return (
        f"{summary['customers']:,} customers, up to {summary['k']} articles each "
        f"by {summary['recipe']}, from {manifest.cutoff}; {summary['articles']:,} different articles, "
        f"{summary['refilled_share']:.1%} of slots refilled"
    )
