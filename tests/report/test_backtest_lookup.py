"""The verdict uses only a backtest of the same input, settings and models as the build."""

import shutil
from pathlib import Path

import pytest
from report.helpers import extract_commands, extract_text, render_report
from shops import generate_log, run_cli, write_log, write_model

import hmrec
from hmrec.pipeline import backtest
from hmrec.store.workspace import Workspace

STEP = "import hmrec\nopen('it ran', 'w')\n@hmrec.step\ndef unread(catalogue):\n    return catalogue"


def get_displayed_score(build, **options):
    return extract_text(render_report(build, **options)).partition(" Score ")[2][:6]


def test_only_a_matching_backtest_is_used_and_a_missing_one_is_run(monkeypatch):
    project = hmrec.Project(write_log(generate_log()), recipe="repurchase")
    scores = project.evaluate(vary={"rules.exclude_bought": [False, True]}).map
    first, second = (f"{scores[f'repurchase rules.exclude_bought={value}']:.4f}" for value in (False, True))
    page = extract_text(render_report(project.build(rules={"exclude_bought": True}), backtest=False))
    assert f"Score {second}" in page and first != second
    assert "Rules: nothing that the customer has ever bought." in page and "Repeats 0 %" in page

    build = hmrec.Result(project.build(k=2).out)
    untested = render_report(build, backtest=False)
    assert "These lists have no backtest" in untested
    assert extract_commands(untested)[0] == "hmrec evaluate log.csv --recipe repurchase --set k=2"

    Path("elsewhere").mkdir()
    with monkeypatch.context() as patch:
        patch.chdir("elsewhere")
        assert not run_cli("report --out ../build --no-backtest").stderr
        assert "the report runs one" in run_cli("report --out ../build").stderr
    assert hmrec.Evaluation().map == scores, "the user's own backtest stays"
    with monkeypatch.context() as patch:
        patch.delattr(backtest, "run_unpublished_backtest")
        displayed = get_displayed_score(build)
    assert displayed == f"{project.evaluate(k=2).map['repurchase']:.4f}"

    write_log(generate_log(seed=1))
    other_shop = project.build(k=2, audits={"max_shrink": 1})
    assert "These lists have no backtest" in render_report(other_shop, backtest=False)


@pytest.fixture
def build(minimal_build):
    shutil.copy(minimal_build.out.parent / "orders.csv", "orders.csv")
    return hmrec.Project("orders.csv", recipe="popular").build()


def test_page_gives_reason_and_command_when_no_backtest_can_run(build, caplog):
    def get_reason_and_command():
        page = render_report(build)
        return extract_text(page).partition("foresee purchases. ")[2].partition(".")[0], extract_commands(page)[0]

    with Workspace(build.out).hold_lock():
        assert get_reason_and_command()[0].startswith("It could not be run: Another hmrec run is already using build")

    step = write_model("unread.py", STEP)
    reason, command = get_reason_and_command()
    assert "Python steps of its own" in reason and command == "hmrec evaluate orders.csv --recipe popular"
    assert f"Run `{command}`" in caplog.text and not Path("it ran").exists()
    step.unlink()

    build_command = "hmrec build orders.csv --recipe popular"
    write_model("eligible_articles.sql", "select article from {{ ref('article_rules') }} where article > 0")
    assert get_reason_and_command() == (
        "The input, the models, the cache or hmrec itself have changed since they were built",
        build_command,
    )
    Path("orders.csv").unlink()
    assert get_reason_and_command() == ("The input has changed or moved since they were built", build_command)
