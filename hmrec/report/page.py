"""Gathers the sections of the report and writes the file."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path

from hmrec.engine.error_translation import translate_errors
from hmrec.engine.files import write_atomically
from hmrec.errors import HmrecError, UsageError
from hmrec.report import article_map, backtest_section, data_section, galleries, model_graph, summary_section
from hmrec.report.cards import CardLoader
from hmrec.report.masking import mask_values
from hmrec.report.queries import Row
from hmrec.report.rendering import render_page
from hmrec.store.build_reader import BuildReader
from hmrec.store.ids import Id
from hmrec.store.layout import BUILD, REPORT
from hmrec.store.output_guard import open_output
from hmrec.store.workspace import Workspace


def write_report(
    build: BuildReader,
    path: str | os.PathLike[str] | None,
    find_backtest: Callable[[], Row],
    *,
    customers: Sequence[Id] = (),
    articles: Sequence[Id] = (),
    projection: str | None = None,
    show_ids: bool = False,
    show_emails: bool = False,
) -> Path:
    """Write the page to `path`, or publish it with the build's other files if `path` is None."""
    workspace = Workspace(build.out)
    output_path = build.out / REPORT if path is None else Path(path).expanduser()
    is_published = output_path.name == REPORT and output_path.parent.resolve() == workspace.out.resolve()
    if is_published:
        _require_current_build(build, workspace)
    elif not output_path.parent.is_dir():
        raise UsageError(f"Cannot write {output_path}: the directory {output_path.parent} does not exist.")
    writer = write_atomically(build.directory / REPORT) if is_published else open_output(build, output_path)
    with translate_errors("the report"), writer as temp_path:
        sections = _collect_sections(build, customers, articles, projection)
        sections |= backtest_section.describe_backtest(build, find_backtest())  # last, so that a bad id fails fast
        masked = mask_values(build, sections, show_ids=show_ids, show_emails=show_emails)
        temp_path.write_text(render_page("report.html", masked), "utf-8", errors="replace")
    if is_published:
        workspace.link_file(BUILD, REPORT)
    return output_path


def _collect_sections(
    build: BuildReader, customers: Sequence[Id], articles: Sequence[Id], projection: str | None
) -> Row:
    cards = CardLoader(build)
    return {
        "customers": galleries.describe_customers(build, cards, customers),
        "articles": galleries.describe_articles(build, cards, articles),
        "run": summary_section.describe_build(build),
        "map": article_map.build_map(build, projection),
        "sources": backtest_section.read_source_recalls(build),
        "features": backtest_section.read_feature_gains(build),
        "shop": data_section.describe_data(build, cards),
        "graph": model_graph.describe_graph(build),
    }


def _require_current_build(build: BuildReader, workspace: Workspace) -> None:
    if workspace.get_published(BUILD) != build.directory:
        raise HmrecError(
            f"This result is not the published build in {build.out}. "
            "Open that with hmrec.Result, or pass the report a path."
        )
    workspace.check_file_names([REPORT])
