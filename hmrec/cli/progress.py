"""Prints progress and notices to stderr: as bars in a terminal, and as periodic lines otherwise."""

import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import zip_longest
from typing import NamedTuple

import click

from hmrec.project import Job, Listener

BAR_DELAY_SECONDS = 0.4
LOG_INTERVAL_SECONDS = 5


class _Task(NamedTuple):
    label: str
    fraction_done: float | None
    start_time: float


@contextmanager
def open_listener() -> Iterator[Listener]:
    if not sys.stderr.isatty():
        yield Listener(lambda text: click.echo(f"Note: {text}", err=True), _ProgressLog().update)
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn
    from rich.text import Text

    columns = TextColumn("{task.description:42}", markup=False), BarColumn(24), "{task.fields[seconds]:.0f} s"
    bars = Progress(*columns, console=Console(stderr=True), transient=True, auto_refresh=False, redirect_stdout=False)

    def update_bars(jobs: Sequence[Job]) -> None:
        now = time.monotonic()
        tasks = [task for task in _list_tasks(jobs) if now - task.start_time > BAR_DELAY_SECONDS]
        for _ in tasks[len(bars.tasks) :]:
            bars.add_task("", visible=False)
        for bar, task in zip_longest(bars.tasks, tasks):
            bar.visible = False
            if task:
                bar.total = None if task.fraction_done is None else 1  # Progress.update() cannot unset it
                bars.update(bar.id, description=task.label, completed=task.fraction_done, seconds=now - task.start_time)
                bar.visible = True
        bars.refresh()

    with bars:
        yield Listener(lambda text: bars.console.print(Text(f"Note: {text}"), soft_wrap=True), update_bars)


def _list_tasks(jobs: Sequence[Job]) -> list[_Task]:
    """Return the stage, then one task for each running model, even if it runs for several periods or recipes."""
    if not jobs:
        return []
    stage, *running_jobs = jobs
    is_done = [step.done() for step in stage.steps.copy()]
    stage_task = _Task(stage.label, None, stage.started)
    if not all(is_done):
        label = f"{stage.label}, {sum(is_done)} of {len(is_done)} steps"
        stage_task = _Task(label, sum(is_done) / len(is_done), stage.started)
    tasks_by_label: dict[str, _Task] = {}
    for job in running_jobs:
        tasks_by_label.setdefault(job.label, _Task(job.label, job.done, job.started))
    return [stage_task, *tasks_by_label.values()]


class _ProgressLog:
    """Prints a line when the progress has changed, at most once in LOG_INTERVAL_SECONDS."""

    def __init__(self) -> None:
        self._start_time = self._last_time = time.monotonic()
        self._last_line = ""

    def update(self, jobs: Sequence[Job]) -> None:
        if jobs and (now := time.monotonic()) - self._last_time > LOG_INTERVAL_SECONDS:
            stage, *tasks = _list_tasks(jobs)
            labels = [label if fraction is None else f"{label} {fraction:.0%}" for label, fraction, _ in tasks]
            line = f"{stage.label}: {', '.join(labels)}" if labels else stage.label
            if line != self._last_line:
                self._last_time, self._last_line = now, line
                click.echo(f"[{now - self._start_time:4.0f} s] {line}", err=True)
