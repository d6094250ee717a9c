"""Structural rules for the source tree."""

import ast
import re
from pathlib import Path

from hmrec import schema
from hmrec.pipeline.variables import load_registry
from hmrec.settings import Settings
from hmrec.store import shell_banner

PACKAGE = schema.SQL_DIRECTORY.parent / "hmrec"


def test_engine_does_not_name_built_in_models():
    string_literals = re.findall(r'"(\w+)"', "".join(path.read_text() for path in (PACKAGE / "engine").glob("*.py")))
    assert set(string_literals) & set(load_registry(Settings()).built_in) == set()


def read_templates():
    """Return the text of each SQL template by name. A file of named statements holds several."""
    texts = {path.name: path.read_text() for path in schema.SQL_DIRECTORY.rglob("*.sql")}
    return {
        f"{name} {index}": part for name, text in texts.items() for index, part in enumerate(text.split("-- name:"))
    }


def test_python_strings_hold_no_queries():
    """Commands that configure a connection, such as `set` and `attach`, are no queries."""
    query = re.compile(r"(?s)^\W*(select|with|copy|insert into|comment on|create (?!.*macro$)\w+) .*(from|as|is|to)\b")
    queries = {
        node.value
        for path in PACKAGE.rglob("*.py")
        for node in ast.walk(ast.parse(path.read_text()))
        if isinstance(node, ast.Constant) and isinstance(node.value, str) and query.match(node.value)
    }
    assert queries == {shell_banner.EXAMPLE}


def test_models_have_at_most_four_control_tags():
    tags = {name: text.count("{%") for name, text in read_templates().items()}
    assert [name for name, count in tags.items() if count > 4] == []


def test_models_have_at_most_five_control_tags_and_conditional_expressions():
    """A branch counts too if it is written as `{{ a if b else c }}`."""
    branch = re.compile(r"\{%|\bif\b(?=[^{}]*\}\})")
    counts = {name: len(branch.findall(text)) for name, text in read_templates().items()}
    assert [name for name, count in counts.items() if count > 5] == []


def test_candidate_feature_and_serving_models_have_row_level_tests():
    tests = "".join(path.read_text() for path in Path(__file__).with_name("sql").rglob("test_*.py"))
    directories = [schema.SQL_DIRECTORY / name for name in ("candidates", "features", "serving")]
    models = {path.stem for directory in directories for path in directory.glob("[!_]*.sql")}
    assert models - set(re.findall(r'rows\(\s*"(\w+)"', tests)) == set()
