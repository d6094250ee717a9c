"""The options that commands share, and their conversion to settings."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from hmrec.cli.process import disable_pandas_detection, redirect_stdout_to_stderr
from hmrec.errors import HmrecError
from hmrec.urls import STDOUT

if TYPE_CHECKING:
    from hmrec import Project, Result

MAX_PRINTED_ROWS = 10_000

Decorator = Callable[[Any], Any]


def combine_options(*decorators: Decorator) -> Decorator:
    def apply(command: Any) -> Any:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return apply


AS_JSON = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
TO = click.option("--to", metavar="FILE", help="Write a .csv, .xlsx, .jsonl or .parquet file.")
NAMED_LIST = click.option("--list", metavar="NAME", help="A named list, [lists.NAME], in place of the main one.")
RECIPE = click.option(
    "--recipe",
    metavar="NAME",
    help="ranker (default), popular, repurchase, own_purchases, itemcf, product2vec.",
)
SELECT = click.option(
    "--select",
    "-s",
    multiple=True,
    metavar="NODE",
    help="name, +name with its ancestors, name+ with its descendants.",
)
BUILD_OPTIONS = combine_options(
    click.option("--out", metavar="DIR", help="The build directory.  [default: build]"),
    click.option("--config", metavar="FILE", help="The settings file.  [default: hmrec.toml]"),
)
PROJECT_OPTIONS = combine_options(
    click.argument("source", nargs=-1),
    BUILD_OPTIONS,
    click.option("--cutoff", metavar="DATE", help="The first day that the model may not see."),
    click.option("-k", metavar="N", help="The length of a list.  [default: 12]"),
    click.option("--horizon", metavar="DAYS", help="How many days to predict.  [default: 7]"),
    click.option("--articles", metavar="FILE", help="The catalogue."),
    click.option("--customers", metavar="FILE", help="The customers file."),
    click.option("--column", multiple=True, metavar="ROLE=NAME", help="The column that plays a role."),
    click.option("--set", "assignments", multiple=True, metavar="KEY=VALUE", help="Any setting."),
    click.option("--sample", metavar="SHARE", help="Keep this share of the customers, such as 5%."),
    click.option("--threads", metavar="N", help="How many cores to use.  [default: all]"),
    click.option("--memory-limit", metavar="SIZE", help="For the whole process.  [default: up to 4GB]"),
    click.option("--scheduler", metavar="ADDRESS", help="Run the shards on this Dask scheduler."),
)


def split_assignments(texts: Iterable[str], option: str) -> Iterator[tuple[str, str]]:
    for text in texts:
        key, sign, value = text.partition("=")
        if not sign:
            raise click.UsageError(f"{option} takes NAME=VALUE, not {text!r}.")
        yield key.strip(), value


def parse_settings(column: Iterable[str] = (), assignments: Iterable[str] = (), **options: Any) -> dict[str, Any]:
    """Return the settings that the command line gives, by dotted key."""
    columns: dict[str, list[str]] = {}
    for role, name in split_assignments(column, "--column"):
        columns.setdefault(f"columns.{role}", []).append(name)
    assigned = {
        key: _parse_scalar(text) if key.startswith("vars.") else text
        for key, text in split_assignments(assignments, "--set")
    }
    return assigned | {key: value for key, value in options.items() if value not in (None, ())} | columns


@contextmanager
def open_project(config: str | None = None, **options: Any) -> Iterator[Project]:
    from hmrec import Project
    from hmrec.cli.progress import open_listener
    from hmrec.config import update_settings

    values = parse_settings(**options)
    with redirect_stdout_to_stderr(), open_listener() as listener:
        project = Project(config=config, listener=listener)
        project.settings = update_settings(project.settings, values)
        if not any(Path(project.settings.models).expanduser().rglob("*.py")):
            disable_pandas_detection()
        yield project


def _parse_scalar(text: str) -> object:
    """Parse `text` as a number or a boolean if it is one, such as 5 or true. 007 and "5" remain text."""
    if not re.match(r"0\d", text):
        for parse in (json.loads, float):
            with suppress(ValueError):
                return value if isinstance(value := parse(text), str | int | float) else text
    return text


def open_result(out: str | None, config: str | None, **options: Any) -> Result:
    from hmrec import Result
    from hmrec.config import load_settings

    return Result(out or load_settings(config).out, **options)


def print_value(value: Any, as_json: bool, readable: Any) -> None:
    """Print `value` as JSON, or else `readable` as text."""
    from hmrec import display

    click.echo(display.format_json(value, indent=1) if as_json else str(readable))


def print_rows(relation: Any, as_json: bool) -> None:
    import duckdb

    from hmrec import display

    try:
        rows = (relation if as_json else relation.limit(MAX_PRINTED_ROWS + 1)).fetchall()
    except duckdb.Error as error:
        raise HmrecError(f"the query: {error}") from None
    if as_json:
        click.echo(display.format_json(display.TextTable(relation.columns, rows).to_records()))
        return
    click.echo(display.format_text([display.TextTable(relation.columns, rows[:MAX_PRINTED_ROWS])]))
    if len(rows) > MAX_PRINTED_ROWS:
        click.echo(f"Note: These are the first {MAX_PRINTED_ROWS:,} rows. Write them all with --to FILE.", err=True)


def print_destination(written: object, table: str | None = None) -> None:
    if written != STDOUT:
        click.echo(f"{written} ({table})" if table else written)


def write_or_print_rows(result: Result, rows: Any, to: str | None, as_json: bool) -> None:
    if to:
        print_destination(result.export(to, rows=rows))
    else:
        print_rows(rows, as_json)
