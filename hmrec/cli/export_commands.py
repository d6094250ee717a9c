"""The commands that hand lists and audiences to other programs."""

from typing import Any

import click

from hmrec.cli.options import (
    AS_JSON,
    BUILD_OPTIONS,
    NAMED_LIST,
    TO,
    combine_options,
    open_result,
    print_destination,
    write_or_print_rows,
)


def _parse_share(context: click.Context, option: click.Parameter, text: str | None) -> float | None:
    if text is None:
        return None
    try:
        return float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
    except ValueError:
        raise click.UsageError(f"{option.opts[0]} takes a share such as 10% or 0.1, not {text!r}.") from None


CAMPAIGN = combine_options(
    click.option("--where", metavar="SQL", help="A condition on the customer, such as consent or purchase_count."),
    click.option(
        "--holdout",
        default="0",
        callback=_parse_share,
        metavar="SHARE",
        help="Hold out a control group, such as 10%, in NAME.holdout.EXT.",
    ),
    click.option("--holdout-seed", default=0, metavar="N", help="Another seed draws another control group."),
)


@click.command()
@click.argument("articles", nargs=-1, required=True)
@click.option("-n", default=5000, show_default=True, help="How many customers.")
@CAMPAIGN
@TO
@NAMED_LIST
@BUILD_OPTIONS
@AS_JSON
def audience(
    articles: tuple[str, ...],
    n: int,
    to: str | None,
    as_json: bool,
    out: str | None,
    config: str | None,
    **campaign: Any,
) -> None:
    """Find the customers likeliest to buy some articles."""
    with open_result(out, config) as build:
        write_or_print_rows(build, build.audience(articles, n, **campaign), to, as_json)


@click.command()
@click.argument("file", metavar="FILE|URL|-")
@click.option("--table", metavar="NAME", help="The table to replace, in a SQLite file or at postgresql://...")
@click.option("--format", metavar="NAME", help="kaggle, long, wide, jsonl, xlsx or parquet.  [default: by FILE's name]")
@click.option(
    "--lists",
    type=click.Choice(["customers", "similar", "together"]),
    default="customers",
    help="The customers' lists, or a list for every article.",
)
@click.option(
    "--with",
    "with_columns",
    multiple=True,
    metavar="COLUMN,...",
    help="Add catalogue or customer columns, price or reason.",
)
@click.option("--columns", multiple=True, metavar="[HEADER=]COLUMN,...", help="Write just these, in this order.")
@CAMPAIGN
@click.option("--cold-start", is_flag=True, help="Add the list for unknown customers, with no customer id.")
@click.option(
    "--max-shrink",
    callback=_parse_share,
    metavar="SHARE",
    help="The share of its lists that a table may lose.  [default: the build's audits.max_shrink]",
)
@NAMED_LIST
@BUILD_OPTIONS
def export(
    file: str,
    with_columns: tuple[str, ...],
    columns: tuple[str, ...],
    out: str | None,
    config: str | None,
    **options: Any,
) -> None:
    """Write the lists to a file, a bucket or a table.

    A FILE that ends in .gz is compressed. A URL is s3://BUCKET/KEY or postgresql://..., and - is stdout.
    """
    with open_result(out, config) as build:
        target = build.export(file, with_columns=",".join(with_columns), columns=",".join(columns), **options)
    print_destination(target, options["table"])


COMMANDS = [audience, export]
