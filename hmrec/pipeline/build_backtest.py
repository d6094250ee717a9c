"""Finds or runs the backtest that matches a build's lists, for its report."""

import logging
import shlex
from datetime import date, timedelta
from pathlib import Path
from typing import Any

from hmrec.config import update_settings
from hmrec.errors import HmrecError
from hmrec.pipeline import backtest
from hmrec.pipeline.manifests import compute_lists_identity
from hmrec.pipeline.run import Listener, Run, start_run
from hmrec.pipeline.variables import load_registry
from hmrec.store.build_reader import BuildReader, fetch_records
from hmrec.store.invocation import format_options
from hmrec.store.layout import EVALUATION, MANIFEST, REPORT_BACKTEST, get_published
from hmrec.store.manifest import read_manifest, write_manifest

BacktestLookup = dict[str, Any]


class StaleBuildError(HmrecError):
    """The inputs or the code have changed, so a new backtest would not match the build."""


def find_or_run_backtest(build: BuildReader, listener: Listener | None, *, may_run: bool) -> BacktestLookup:
    """Return a matching backtest's `record` and `label`, or else `why` there is none and the `command` for one."""
    if lookup := _find_stored_backtest(build):
        return lookup
    listener = listener or Listener(logging.getLogger("hmrec").warning)
    command = " ".join(["hmrec evaluate", *format_options(build.manifest, cutoff=_get_backtest_cutoff(build)).values()])
    try:
        _require_same_input(build)
        reason = _find_blocking_reason(build) if may_run else "None was asked for."
        if not reason:
            _run_backtest(build, listener)
            return _find_stored_backtest(build)
    except StaleBuildError as error:
        reason, command = str(error), " ".join(["hmrec build", *format_options(build.manifest).values()])
    except HmrecError as error:
        reason, command = f"It could not be run: {error}", ""
    if may_run:
        directory = build.manifest.working_directory
        prefix = "" if directory == Path.cwd() else f"cd {shlex.quote(str(directory))} && "
        advice = command and f" Run `{prefix}{command}`, and then the report again."
        listener.notice(f"The report has no backtest of these lists. {reason}{advice}")
    return {"why": reason, "command": command}


def _find_stored_backtest(build: BuildReader) -> BacktestLookup:
    """Prefer the user's backtest, which may have more periods, to one that an earlier report ran."""
    for directory, name in ((get_published(build.out, EVALUATION), MANIFEST), (build.directory, REPORT_BACKTEST)):
        if directory and (directory / name).exists():
            manifest = read_manifest(directory, name)
            for label, identity in manifest.identities.items():
                if (identity, manifest.horizon) == (build.manifest.lists_identity, build.manifest.settings.horizon):
                    return {"record": manifest.to_dict(), "label": label}
    return {}


def _get_backtest_cutoff(build: BuildReader) -> date | None:
    """Return the build's cut-off if the log covers the whole horizon after it, otherwise None."""
    cutoff, (span,) = build.manifest.cutoff, fetch_records(build.connection.table("log_span"))
    assert cutoff is not None
    return cutoff if cutoff + timedelta(days=build.manifest.settings.horizon - 1) <= span["last_day"] else None


def _require_same_input(build: BuildReader) -> None:
    if build.manifest.lists_identity is None:
        raise StaleBuildError("They are from an earlier hmrec, which did not note what they were made from.")
    if build.manifest.inputs_changed():
        raise StaleBuildError("The input has changed or moved since they were built.")


def _find_blocking_reason(build: BuildReader) -> str:
    settings = build.manifest.resolve_settings()
    if any("://" in source for source in settings.source):
        return "The input is not on this machine, and a report fetches nothing."
    if any(model.is_user_defined and model.step for model in load_registry(settings).models.values()):
        return "The project has Python steps of its own, and a report runs none of them."
    return ""


def _run_backtest(build: BuildReader, listener: Listener) -> None:
    def forward_notice(text: str) -> None:
        if text not in build.manifest.notices:
            listener.notice(text)

    def write_backtest(run: Run) -> None:
        if compute_lists_identity(run.graphs.create_graph(run.settings)) != build.manifest.lists_identity:
            raise StaleBuildError(
                "The input, the models, the cache or hmrec itself have changed since they were built."
            )
        forward_notice("No backtest is of these lists, so the report runs one. --no-backtest leaves it out.")
        write_manifest(backtest.run_unpublished_backtest(run), build.directory, REPORT_BACKTEST)

    settings = update_settings(
        build.manifest.resolve_settings(), {"out": build.out, "cutoff": _get_backtest_cutoff(build), "scheduler": None}
    )
    with start_run(settings, {}, Listener(forward_notice, listener.progress), build.out) as run:
        run.supervise(write_backtest)
