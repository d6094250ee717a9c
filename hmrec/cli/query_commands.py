"""The commands that read a finished build."""

from typing import Any

import click

from hmrec.cli.options import (
    AS_JSON,
    BUILD_OPTIONS,
    NAMED_LIST,
    open_result,
    print_rows,
    print_value,
)
from hmrec.cli.process import disable_pandas_detection

ARTICLE_COUNT = click.option("-n", "-k", "n", type=int, help="How many articles.  [default: k]")


@click.command()
@click.argument("names", nargs=-1, metavar="[CUSTOMER | --basket ARTICLE...]")
@click.option("--basket", multiple=True, metavar="ARTICLE", help="Articles just bought, separated by spaces or commas.")
@click.option("--customer", metavar="ID", help="The customer who bought the basket.")
@ARTICLE_COUNT
@NAMED_LIST
@BUILD_OPTIONS
@AS_JSON
def recommend(
    names: tuple[str, ...],
    basket: tuple[str, ...],
    customer: str | None,
    n: int | None,
    as_json: bool,
    **build_options: Any,
) -> None:
    """Show the list of a customer, a basket or both.

    With neither, it shows the cold-start list.
    """
    if names and not basket:
        if customer or len(names) > 1:
            raise click.UsageError("Name one customer, or give articles after --basket.")
        customer = names[0]
    result = open_result(**build_options)
    if n and n > (k := result.manifest.settings.k):
        click.echo(f"Note: This build's lists hold {k} articles. For more, build with -k {n}.", err=True)
        n = None
    if basket and not any(node["code"] for node in result.plan["nodes"]):
        disable_pandas_detection()
    rows = result.recommend(customer, n, basket=[*basket, *names] if basket else None)
    if customer and not result.knows(customer):
        outcome = "so only the basket counts" if basket else "and gets the cold-start list"
        click.echo(f"Note: {customer!r} is not a customer of this build, {outcome}.", err=True)
    print_rows(rows, as_json)


@click.command()
@click.argument("article")
@ARTICLE_COUNT
@BUILD_OPTIONS
@AS_JSON
def similar(article: str, n: int | None, as_json: bool, **build_options: Any) -> None:
    """Show the articles most like one."""
    print_rows(open_result(**build_options).similar(article, n), as_json)


@click.command()
@click.argument("articles", nargs=-1, required=True)
@ARTICLE_COUNT
@BUILD_OPTIONS
@AS_JSON
def together(articles: tuple[str, ...], n: int | None, as_json: bool, **build_options: Any) -> None:
    """Show what is bought with an article or a cart."""
    print_rows(open_result(**build_options).together(articles, n), as_json)


@click.command()
@click.argument("customer")
@click.argument("article", required=False)
@NAMED_LIST
@BUILD_OPTIONS
@AS_JSON
def explain(customer: str, article: str | None, as_json: bool, **build_options: Any) -> None:
    """Say why a customer got an article, or did not."""
    disable_pandas_detection()
    explanation = open_result(**build_options).explain(customer, article)
    print_value(explanation.to_dict(), as_json, explanation)


@click.command()
@click.option("--customer", "customers", multiple=True, metavar="ID", help="Show this customer in the gallery.")
@click.option("--article", "articles", multiple=True, metavar="ID", help="Show this article in the gallery.")
@click.option(
    "--projection",
    type=click.Choice(["pca", "tsne", "umap"]),
    help="How the map is drawn.  [default: the best installed]",
)
@click.option("--show-ids", is_flag=True, help="Do not mask customer ids or e-mail addresses.")
@click.option("--show-emails", is_flag=True, help="Do not mask e-mail addresses; other customer ids stay masked.")
@click.option("--no-backtest", is_flag=True, help="Do not run a missing backtest.")
@click.option("--to", "path", metavar="FILE", help="Where to write it.  [default: report.html in the build directory]")
@BUILD_OPTIONS
def report(out: str | None, config: str | None, no_backtest: bool, **options: Any) -> None:
    """Write one HTML page on the shop, the model and the lists."""
    from hmrec.cli.progress import open_listener

    with open_listener() as listener:
        path = open_result(out, config).report(**options, backtest=not no_backtest, listener=listener)
    click.echo(path)


COMMANDS = [recommend, similar, together, explain, report]
