import sys
import time
from concurrent.futures import Future

from hmrec.cli import progress
from hmrec.project import Job


def test_log_line_names_the_stage_and_each_model_once(capsys, monkeypatch):
    monkeypatch.setattr(progress, "LOG_INTERVAL_SECONDS", -1)
    steps = [Future() for _ in range(3)]
    jobs = [Job("backtesting", steps=set(steps)), Job("features", done=0.5), *[Job("features")] * 3, Job("trees")]
    with progress.open_listener() as listener:
        for step in steps:
            listener.progress(jobs)
            listener.progress(jobs)
            step.set_result(None)
        listener.progress(jobs[:1])
    assert [line.partition("] ")[2] for line in capsys.readouterr().err.splitlines()] == [
        *(f"backtesting, {done_count} of 3 steps: features 50%, trees" for done_count in range(3)),
        "backtesting",
    ]


def test_terminal_shows_a_bar_for_each_job_that_has_run_for_a_while(capsys, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    monkeypatch.setenv("TERM", "xterm")
    start_time = time.monotonic() - 100
    stage = Job("backtesting", started=start_time)
    with progress.open_listener() as listener:
        listener.progress([stage, Job("[b]features", done=0.5, started=start_time), Job("trees", started=1e18)])
        first_frame = capsys.readouterr().err
        listener.progress([stage])
        second_frame = capsys.readouterr().err
    assert "[b]features" in first_frame and "trees" not in first_frame
    assert "backtesting" in second_frame and "features" not in second_frame
