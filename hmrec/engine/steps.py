"""Python models: functions under `@step`. They are found by reading their source, which runs none of it."""

import ast
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, overload

from hmrec.errors import ModelError

DECORATOR = re.compile(r"^@.*step", re.MULTILINE)
ARGUMENTS = ("key", "places", "needs", "columns", "codes", "publish", "cache", "overrides", "section", "directory")


@overload
def step[Function: Callable[..., Any]](function: Function, /) -> Function: ...
@overload
def step[Function: Callable[..., Any]](
    *,
    key: str | Sequence[str] = (),
    places: int = 20,
    needs: str | Sequence[str] = (),
    columns: Mapping[str, str] | None = None,
    codes: str | Sequence[str] = (),
    publish: Literal["table", "view"] | None = None,
    cache: Literal["content", "never"] | None = None,
    overrides: str | None = None,
    section: str = "",
    directory: str = "",
) -> Callable[[Function], Function]: ...
def step(function: Any = None, /, **header: Any) -> Any:
    """Make a function from Arrow tables to one Arrow table a model, named after the function.

    Each parameter names the model that it reads. Those after a `*` name settings, which are looked for in
    `section` first. `directory` is where `hmrec ls` shows a built-in step. The other arguments mean what they do in a
    SQL model's opening comment. All must be literals.
    """
    return function or (lambda function: function)


@dataclass(frozen=True)
class Step:
    name: str
    description: str
    header: Mapping[str, Any]
    """The decorator's arguments."""
    inputs: tuple[str, ...]
    streamed: str
    options: tuple[str, ...]
    code: str
    """The text of its whole file."""


def find_steps(path: Path) -> Iterator[Step]:
    code = path.read_text("utf-8-sig", errors="replace")
    if not DECORATOR.search(code):
        return
    try:
        tree = ast.parse(code)
    except SyntaxError as error:
        raise ModelError(f"{path}, line {error.lineno}: {error.msg}") from None
    for function in (part for part in tree.body if isinstance(part, ast.FunctionDef)):
        for decorator in function.decorator_list:
            call = decorator if isinstance(decorator, ast.Call) else ast.Call(decorator, [], [])
            if ast.unparse(call.func) in ("step", "hmrec.step"):
                tables = function.args.args
                streamed_parameters = [table.arg for table in tables if "RecordBatch" in ast.unparse(table)]
                yield Step(
                    name=function.name,
                    description=" ".join((ast.get_docstring(function) or "").partition("\n\n")[0].split()),
                    header=_parse_decorator(call, f"{path}, line {decorator.lineno}"),
                    inputs=tuple(table.arg for table in tables),
                    streamed=next(iter(streamed_parameters), ""),
                    options=tuple(option.arg for option in function.args.kwonlyargs if option.arg != "job"),
                    code=code,
                )


def _parse_decorator(decorator: ast.Call, location: str) -> dict[str, Any]:
    try:
        header = {str(argument.arg): ast.literal_eval(argument.value) for argument in decorator.keywords}
    except ValueError:
        raise ModelError(f"{location}: the arguments of @hmrec.step must be written out as constants.") from None
    if decorator.args or set(header) - set(ARGUMENTS):
        raise ModelError(
            f"{location}: @hmrec.step takes only the keywords key, places, needs, columns, codes, publish, cache "
            "and overrides. The function's parameters name the models that it reads."
        )
    return header
