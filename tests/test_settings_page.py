"""docs/settings.md ends in a table made from the settings' own text. Run this file to write it again."""

import ast
import inspect
import json
from itertools import pairwise
from pathlib import Path

from msgspec import Struct

from hmrec.settings import Settings

PAGE = Path(__file__).parents[1] / "docs/settings.md"
HEAD = "| key | default | meaning |\n| --- | --- | --- |\n"


def format_rows(section, prefix=""):
    meanings = {
        field.target.id: text.value.value
        for kind in type(section).__mro__
        if kind.__module__ == "hmrec.settings"
        for field, text in pairwise(ast.parse(inspect.getsource(kind)).body[0].body)
        if isinstance(field, ast.AnnAssign) and isinstance(text, ast.Expr)
    }
    for name in section.__struct_fields__:
        value = getattr(section, name)
        if isinstance(value, Struct):
            yield from format_rows(value, f"{name}.")
        else:
            key = prefix + name + (".NAME" if isinstance(value, dict) else "")
            default = "" if value in (None, (), {}) else f"`{json.dumps(value)}`"
            yield f"| `{key}` | {default} | {meanings[name]} |\n"


def render_page():
    return PAGE.read_text().partition(HEAD)[0] + HEAD + "".join(format_rows(Settings()))


def test_page_has_every_setting_with_its_default():
    assert PAGE.read_text() == render_page()


if __name__ == "__main__":
    PAGE.write_text(render_page())
