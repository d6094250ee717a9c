"""The commands for working in SQL."""

import os
import sys
import textwrap
from typing import Any

import click

from hmrec.cli.options import (
    AS_JSON,
    BUILD_OPTIONS,
    NAMED_LIST,
    PROJECT_OPTIONS,
    RECIPE,
    SELECT,
    TO,
    open_project,
    open_result,
    parse_settings,
    print_value,
    write_or_print_rows,
)

SHOWN_ROWS = 50


@click.command()
@RECIPE
@PROJECT_OPTIONS
def init(config: str | None, **options: Any) -> None:
    """Write hmrec.toml with the columns found in SOURCE."""
    with open_project(config="", **options) as project:
        path = project.init(config or "hmrec.toml")
    click.echo(f"Wrote {path}. Check its columns, then run `hmrec build`.")


@click.command()
@click.option("--mermaid", is_flag=True, help="Print the graph as a Mermaid flowchart.")
@RECIPE
@SELECT
@PROJECT_OPTIONS
@AS_JSON
def ls(select: tuple[str, ...], mermaid: bool, as_json: bool, **options: Any) -> None:
    """List the nodes, with their purposes and parents."""
    with open_project(**options) as project:
        nodes = project.mermaid(select) if mermaid else project.ls(select)
    if isinstance(nodes, str):
        click.echo(nodes)
        return
    lines = []
    for node in nodes:
        marks = [node["group"], node["language"], *(["per customer"] if node["scope"] == "customer" else [])]
        lines.append(f"{node['name']}  ({', '.join(filter(None, marks))}{', yours' if node['own'] else ''})")
        for text in (node["description"], node["parents"] and "reads: " + ", ".join(node["parents"])):
            lines += textwrap.wrap(text or "", 110, initial_indent="    ", subsequent_indent="    ")
    print_value(nodes, as_json, "\n".join(lines))


@click.command()
@click.argument("model")
@click.option("--config", metavar="FILE", help="The settings file.  [default: hmrec.toml]")
def eject(model: str, config: str | None) -> None:
    """Copy a built-in model into sql/, to edit it."""
    with open_project(config) as project:
        path = project.eject(model)
    click.echo(path)


@click.command("compile")
@RECIPE
@SELECT
@PROJECT_OPTIONS
def compile_script(select: tuple[str, ...], **options: Any) -> None:
    """Print a SQL script that makes a node from the raw files."""
    with open_project(**options) as project:
        script = project.compile(select)
    click.echo(script, nl=False)


@click.command()
@click.argument("sql", required=False)
@click.option("--file", metavar="MODEL.sql", help="Run this file in place of SQL.")
@NAMED_LIST
@RECIPE
@TO
@PROJECT_OPTIONS
@AS_JSON
def query(
    sql: str | None,
    file: str | None,
    list: str | None,
    to: str | None,
    as_json: bool,
    out: str | None,
    config: str | None,
    **options: Any,
) -> None:
    """Run SQL or a model's text on the last build.

    With a SOURCE or a setting, or if there is no build, it runs on the source. It publishes nothing.
    """
    if file and sql:
        sql, options["source"] = None, (sql, *options["source"])
    with open_project(config, out=out) as project:
        result, rows = project.run_query(sql, file=file, list=list, **parse_settings(**options))
    if rows is not None:
        write_or_print_rows(result, rows, to, as_json)


@click.command("show")
@click.argument("node")
@click.option("--customer", "customers", multiple=True, metavar="ID", help="Only this customer's rows.")
@click.option("-n", type=click.IntRange(0), help="How many rows.  [default: 50 on the screen, else all]")
@NAMED_LIST
@TO
@BUILD_OPTIONS
@AS_JSON
def show_node(
    node: str, customers: tuple[str, ...], n: int | None, to: str | None, as_json: bool, **build_options: Any
) -> None:
    """Show a node's rows in the last build, such as candidates."""
    result = open_result(**build_options)
    rows = result.show(node, customers)
    limit = SHOWN_ROWS if n is None and not (to or as_json or customers) else n
    write_or_print_rows(result, rows if limit is None else rows.limit(limit), to, as_json)


@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("arguments", nargs=-1, type=click.UNPROCESSED)
@NAMED_LIST
@BUILD_OPTIONS
def shell(arguments: tuple[str, ...], **build_options: Any) -> None:
    """Open the last build and backtest in the DuckDB shell.

    ARGUMENTS are passed on to the shell.
    """
    with open_result(**build_options, target=None) as result:
        setup = result.shell_setup
        runs_commands = any(not argument.startswith("-") for argument in arguments)
        if not runs_commands:
            click.echo(result.shell_banner, err=True)
    os.execv(sys.executable, [sys.executable, "-m", "duckdb_cli", "-cmd", setup, *arguments])


COMMANDS = [init, ls, eject, compile_script, query, show_node, shell]
