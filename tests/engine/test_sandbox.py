"""A template, a condition and a model each stay what they are, and run nothing else."""

from pathlib import Path

import pytest
from shops import run_cli, write_model

from hmrec.engine.quoting import parse_condition
from hmrec.errors import UsageError

ESCAPE = "true); copy (select 1) to 'escaped.csv'; select (true"


@pytest.mark.parametrize(
    "call",
    [
        "cycler.__init__.__globals__.os.mkdir('escaped.csv')",
        "ref.__globals__['__builtins__']['open']('escaped.csv', 'w').name",
        "input.log.files[0].with_name('escaped.csv').touch()",
        "models('candidates')[0].path.with_name('escaped.csv').touch()",
    ],
)
def test_template_cannot_reach_python(data, call):
    write_model("mine.sql", f"select {{{{ {call} }}}} from {{{{ ref('sales') }}}}")
    assert "mine.sql" in run_cli(f"ls {data}", status=1).stderr
    assert not [*Path().rglob("escaped.csv"), *data.rglob("escaped.csv")]


@pytest.mark.parametrize("command", ["ls", "build", "compile", "evaluate"])
def test_rule_is_one_condition(data, command):
    Path("hmrec.toml").write_text(f'rules.where = "{ESCAPE}"')
    assert "must be one condition" in run_cli(f"{command} {data}", status=2).stderr
    assert not Path("escaped.csv").exists()


def test_audiences_condition_is_one_condition(built):
    assert "must be one condition" in run_cli(f'audience a00 --where "{ESCAPE}" --out {built.out}', status=2).stderr


@pytest.mark.parametrize("text", ["true) or (true", "true;", "'é' = ')') union select (1", "true /*", "1 from x"])
def test_invalid_condition_is_rejected(text):
    with pytest.raises(UsageError):
        parse_condition(text, "where")


@pytest.mark.parametrize("text", ["name = ';)' -- why; so)", '(a or b) and "c;" in (select 1)', "é = $$)$$"])
def test_valid_condition_is_accepted(text):
    assert text in parse_condition(text, "where").text


def test_model_is_one_select(data):
    write_model("mine.sql", f"from {{{{ ref('sales') }}}} where ({ESCAPE})")
    assert "must be one select" in run_cli(f"build {data} --recipe popular", status=1).stderr
    assert not Path("escaped.csv").exists()
