"""Backtests `hmrec audience` against mailing the most active customers.

    python benchmarks/audience.py SOURCE --cutoff 2011-12-03 --cutoff 2011-11-26

At each cut-off, articles are drawn in proportion to their sales in the 28 days before it, and so are
products (all their colours and sizes together) if the shop has them. A hit is a chosen customer who then buys
the target within the horizon. "Most active" is measured in each way of ACTIVITY, and the best is reported.
"""

import tempfile
from collections import Counter

import click
import duckdb

import hmrec
from hmrec.engine.quoting import quote_literal

ACTIVITY = {
    **{f"purchases in {days} days": f"count(*) filter (age <= {days})" for days in (7, 28, 90, 365)},
    **{f"visits in {days} days": f"count(distinct day) filter (age <= {days})" for days in (28, 90, 365)},
    "different articles": "count(distinct article)",
    "purchases / age": "sum(1 / age)",
    "purchases / sqrt(age)": "sum(1 / sqrt(age))",
    "latest purchase": "max(time)",
}

TARGETS = """
with drawn as (
    select {group} as target
    from coded.history
    inner join coded.catalogue using (article)
    where age <= 28 and target is not null
    group by target
    order by -ln((md5_number_lower(target::varchar || '{cutoff}') % 1000000 + 1) / 1000000) / count(*), target
    limit {samples}
)

select list(article_id)
from coded.catalogue
inner join coded.article_codes using (article)
inner join drawn on {group} = drawn.target
group by drawn.target
"""

MOST_ACTIVE = """
select customer_id
from coded.history
inner join coded.customer_codes using (customer)
group by customer_id
order by {activity} desc, customer_id
limit {n}
"""


def fetch_customer_ids(rows: duckdb.DuckDBPyRelation) -> set[str]:
    return {customer_id for (customer_id,) in rows.fetchall()}


def count_hits(result: hmrec.Result, share: float, samples: int) -> dict[str, Counter[str]]:
    """Count, by kind of target, all buyers and the hits of the audience and of each measure of ACTIVITY."""
    ((customer_count,),) = result.sql("select count(distinct customer) from coded.history").fetchall()
    n = max(1, round(share * customer_count))
    active = {
        name: fetch_customer_ids(result.sql(MOST_ACTIVE.format(activity=activity, n=n)))
        for name, activity in ACTIVITY.items()
    }
    counts = {}
    for group in ("article", "product"):
        counts[group] = Counter[str]()
        drawn = TARGETS.format(group=group, cutoff=result.run["cutoff"], samples=samples)
        for (ids,) in result.sql(drawn).fetchall():
            buyers = fetch_customer_ids(
                result.sql(f"select customer_id from ground_truth where article_id in {quote_literal(ids)}")
            )
            chosen = active | {"audience": fetch_customer_ids(result.audience(ids, n).select("customer_id"))}
            counts[group].update({name: len(buyers & mailed) for name, mailed in chosen.items()})
            counts[group].update(targets=1, buyers=len(buyers))
    return counts


@click.command(help=__doc__)
@click.argument("source")
@click.option("--cutoff", "cutoffs", multiple=True, required=True, metavar="DATE")
@click.option("--horizon", default=7, show_default=True)
@click.option("--share", default=0.05, show_default=True, help="The audience's share of the customers.")
@click.option("--samples", default=20, show_default=True, help="Targets of each kind for each cut-off.")
def main(source: str, cutoffs: tuple[str, ...], horizon: int, share: float, samples: int) -> None:
    totals = {"article": Counter[str](), "product": Counter[str]()}
    with tempfile.TemporaryDirectory() as out:
        shop = hmrec.Project(source, out, config="", horizon=horizon)
        for cutoff in cutoffs:
            with shop.build(cutoff=cutoff) as result:
                for group, counts in count_hits(result, share, samples).items():
                    totals[group].update(counts)
    click.echo("| targets | their buyers | in the audience | among the most active | best measure |")
    click.echo("| --- | --- | --- | --- | --- |")
    for group, counts in totals.items():
        if counts["targets"]:
            best = max(ACTIVITY, key=counts.__getitem__)
            figures = " | ".join(f"{counts[name]:,}" for name in ("buyers", "audience", best))
            click.echo(f"| {counts['targets']} {group}s | {figures} | {best} |")


if __name__ == "__main__":
    main()
