"""The commands that compute."""

import shlex
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import click

from hmrec.cli.options import (
    AS_JSON,
    BUILD_OPTIONS,
    PROJECT_OPTIONS,
    RECIPE,
    SELECT,
    open_project,
    print_rows,
    print_value,
    split_assignments,
)
from hmrec.optional_dependencies import describe_missing_gensim


@click.command()
@click.option("--out", default="hmrec-demo", metavar="DIR", show_default=True, help="Where the shop and its build go.")
@click.option("--scale", default=0.003, show_default=True, help="The shop's size; 1 is H&M's 32 M rows.")
@click.option("--seed", default=0, show_default=True, help="The random seed of the synthetic shop.")
@click.option("--data-only", is_flag=True, help="Write the shop's files and stop.")
def demo(out: str, scale: float, seed: int, data_only: bool) -> None:
    """Build, backtest and report on a synthetic shop."""
    from hmrec.demo import write_shop

    data, build = Path(out, "data"), Path(out, "build")
    write_shop(data, scale, seed)
    click.echo(f"An invented shop is in {data}. Its scores say nothing about real shops.\n")
    if data_only:
        return
    with open_project(config="", source=str(data), out=str(build), assignments=["audits.max_shrink=1"]) as project:
        evaluation = project.evaluate()
        result = project.build()
    last_purchase = result.connection.table("history").order("line desc").limit(1)
    ((customer, article),) = last_purchase.select("customer_id", "article_id").fetchall()
    click.echo(f"{result}\n\nThe list of customer {customer}:")
    print_rows(result.recommend(customer), as_json=False)
    out_option = f"--out {shlex.quote(str(build))}"
    click.echo(
        f"\n{evaluation.verdicts[0]}\n\nThe report is {result.report()}. Next, try:\n"
        f"  hmrec explain {customer} {out_option}\n  hmrec similar {article} {out_option}\n"
        f"  hmrec shell {out_option}\n  hmrec build YOUR_ORDERS.csv"
    )
    if not find_spec("gensim"):
        click.echo(f"\nNote: {describe_missing_gensim()}", err=True)


@click.command()
@RECIPE
@SELECT
@PROJECT_OPTIONS
@AS_JSON
def build(select: tuple[str, ...], as_json: bool, **options: Any) -> None:
    """Make every customer's list from a purchase log.

    SOURCE is files, globs, directories, a SQLite file, postgresql://... or s3://...
    """
    with open_project(**options) as project:
        result = project.build(select)
    print_value({key: value for key, value in result.run.items() if key != "graph"}, as_json, result)


@click.command()
@click.option("--recipe", "recipes", multiple=True, metavar="NAME", help="Repeat it to compare recipes.")
@click.option("--weeks", default=1, show_default=True, help="How many periods to score, going back.")
@click.option("--vary", multiple=True, metavar="KEY=A,B", help="Compare values of a setting.")
@click.option(
    "--lists",
    type=click.Choice(["customers", "together"]),
    default="customers",
    help="Score the customers' lists, or `together` against the baskets.",
)
@PROJECT_OPTIONS
@AS_JSON
def evaluate(
    recipes: tuple[str, ...], weeks: int, vary: tuple[str, ...], lists: str, as_json: bool, **options: Any
) -> None:
    """Backtest recipes against best sellers and own purchases."""
    values = {key: text.split(",") for key, text in split_assignments(vary, "--vary")}
    with open_project(**options) as project:
        evaluation = project.evaluate(recipes, weeks=weeks, vary=values, lists=lists)
    print_value(evaluation.to_dict(), as_json, evaluation)


@click.command()
@click.argument("file")
@PROJECT_OPTIONS
@AS_JSON
def score(file: str, as_json: bool, **options: Any) -> None:
    """Score anybody's lists with the same metrics.

    FILE is any export, Kaggle's format, or one row for each customer and article.
    """
    with open_project(**options) as project:
        evaluation = project.score(file)
    print_value(evaluation.to_dict(), as_json, evaluation)


@click.command()
@click.argument("file")
@PROJECT_OPTIONS
@AS_JSON
def lift(file: str, as_json: bool, **options: Any) -> None:
    """Measure what a sent campaign earned against its control group.

    FILE is an export or an audience with a holdout, and --cutoff is the day on which it was sent.
    """
    with open_project(**options) as project:
        measured = project.lift(file)
    print_value(measured.to_dict(), as_json, measured)


@click.command()
@BUILD_OPTIONS
def rollback(**build_options: Any) -> None:
    """Publish the last full build whose lists differ."""
    with open_project(**build_options) as project:
        manifest = project.rollback().manifest
    lists = f"{manifest.lists['customers']:,} lists by {manifest.recipe}, from {manifest.cutoff}"
    click.echo(f"Published again: {lists}{' (a trial)' if manifest.is_trial else ''}.")


@click.command()
@BUILD_OPTIONS
def clean(**build_options: Any) -> None:
    """Remove all but the published build from the build directory."""
    with open_project(**build_options) as project:
        project.clean()


COMMANDS = [demo, build, evaluate, score, lift, rollback, clean]
