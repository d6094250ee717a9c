"""Times whole processes on the invented shop, from raw CSV to submission.csv, beside two baselines.

Run it on a quiet machine. It prints Markdown tables, and needs up to 45 GB of disk under --work.
"""

import json
import shutil
import statistics
import time
from collections.abc import Callable
from pathlib import Path

import click
import duckdb
from timing import Timing, generate_shop, print_header, print_row, time_first_build, time_hmrec, time_python

import hmrec as api

BENCHMARK_DIRECTORY = Path(__file__).parent
PARTS = ("headline", "commands", "real", "scaling", "limits")
LOG = "transactions_train.csv"
FOUR_RULES = [
    "exclude_bought=true",
    "max_per.product=1",
    "max_per.category=4",
    "promote.new.where=days_on_sale < 14",
    "promote.new.count=2",
]


def time_builds(work: Path, scale: float) -> None:
    data, out = generate_shop(work, scale), work / "build"
    # The first touch of 8 GB can take a virtual machine longer than the reading does.
    read = min(
        (time_python(BENCHMARK_DIRECTORY / "peers/read.py", data / LOG) for _ in range(3)),
        key=lambda timing: timing.seconds,
    )
    als = time_python(BENCHMARK_DIRECTORY / "peers/als.py", data, work / "als.csv")
    print_header("", "time", "peak memory", "against")
    print_row("READ", read, "")
    print_row("ALS", als, "")

    def print_ratio(label: str, timing: Timing, baseline: Timing, name: str) -> None:
        print_row(label, timing, f"{timing.seconds / baseline.seconds:.2f} x {name}")

    for recipe in ("popular", "repurchase"):
        print_ratio(f"`{recipe}`", time_first_build(data, out, "--recipe", recipe), als, "ALS")
    print_ratio("`itemcf`", time_first_build(data, out, "--recipe", "itemcf"), als, "ALS")

    # The time outside gensim does not depend on the number of epochs.
    timing = time_first_build(data, out, "--recipe", "product2vec", "--set", "product2vec.epochs=1", "--json")
    (gensim,) = (
        node["seconds"] for node in json.loads(timing.output)["nodes"] if node["name"] == "product2vec_vectors"
    )
    print_ratio(
        f"`product2vec`, less gensim's {gensim:.0f} s an epoch",
        Timing(timing.seconds - gensim, timing.gigabytes, ""),
        als,
        "ALS",
    )

    weekly = work / "weekly"
    shutil.rmtree(weekly, ignore_errors=True)
    weekly.mkdir()
    for file in data.glob("*.csv"):
        (weekly / file.name).symlink_to(file.absolute())
    first = time_first_build(weekly, out)
    print_ratio("`ranker`", first, als, "ALS")
    candidates = _count_candidates(out)
    print_row("`ranker`, nothing changed", time_hmrec("build", weekly, "--out", out), "")
    rule = "rules.where=colour_group_name != 'Black'"
    with api.Result(out) as result:
        result.sql("select article_id from active_articles order by hash(article_id) limit 100").to_csv(
            str(work / "denied.csv")
        )
    after_denial = time_hmrec("build", weekly, "--out", out, "--set", f"rules.deny={work / 'denied.csv'}")
    print_ratio("`ranker`, after 100 selling articles leave the stock", after_denial, first, "first build")
    print_ratio(
        "`ranker`, after all black articles do",
        time_hmrec("build", weekly, "--out", out, "--set", rule),
        first,
        "first build",
    )
    log = duckdb.read_csv(str(data / LOG), dtype={"article_id": "varchar"})  # noqa: F841
    duckdb.sql("select * replace (t_dat + 7 as t_dat) from log where t_dat > (select max(t_dat) - 7 from log)").to_csv(
        str(weekly / "transactions_week.csv")
    )
    print_ratio("`ranker`, after one more week's file", time_hmrec("build", weekly, "--out", out), first, "first build")
    hmrec_seconds, implicit_seconds = map(float, time_python(BENCHMARK_DIRECTORY / "peers/topk.py").output.split())
    print_row(
        "top 12 of 84,000 for 20,480 customers",
        f"{hmrec_seconds:.2f} s",
        "",
        f"{hmrec_seconds / implicit_seconds:.2f} x implicit's",
    )
    print_header("last purchase", "share of customers", "candidates each")
    for kind, share, count in candidates:
        print_row(kind, f"{share:.0%}", f"{count:.0f}")


def _count_candidates(out: Path) -> list[tuple[str, float, float]]:
    """Count candidates by the days since the last purchase, for those of 1,000 sampled customers who have any."""
    with api.Result(out) as result:
        sample = result.sql("select customer_id from everybody order by hash(customer_id) limit 1000").fetchall()
        shown = result.show("candidates", [customer for (customer,) in sample])
        return shown.query(
            "shown",
            "select case when age <= 30 then '1 to 30 days ago' when age <= 90 then '31 to 90 days ago' "
            "else 'earlier or never' end, count(*) / 1000, avg(candidates) "
            "from (select customer_id, count(*) as candidates from shown group by all) "
            "left join (select customer_id, min(age) as age from history group by all) using (customer_id) "
            "group by all order by all",
        ).fetchall()


def time_commands(work: Path, scale: float, logs: tuple[Path, ...]) -> None:
    """Time each command as a process, and after the slash its Python twin on an open result."""
    small = work / "small.csv"
    duckdb.read_csv(str(generate_shop(work, 0.0001) / LOG), all_varchar=True).limit(1000).to_csv(str(small))
    columns = {source.name: _time_each_command(source, work / "commands") for source in (small, *logs)}
    if not (work / "build/run.json").exists():
        time_first_build(generate_shop(work, scale), work / "build")
    columns["full shape"] = _time_each_command(None, work / "build")
    print_header("", *columns)
    for name in next(iter(columns.values())):
        print_row(f"`{name}`", *(cells.get(name, "") for cells in columns.values()))
    shutil.rmtree(work / "demo", ignore_errors=True)
    print_header("", "time", "peak memory")
    print_row("`--help`", time_hmrec("--help"))
    print_row("`demo`", time_hmrec("demo", "--out", work / "demo"))


def _time_each_command(source: Path | None, out: Path) -> dict[str, str]:
    cells = {}
    if source:
        cells["build"] = f"{time_first_build(source, out).seconds:.1f} s"
        for name, options in {"evaluate": (), "ls": (), "compile": ("--recipe", "repurchase")}.items():
            cells[name] = f"{time_hmrec(name, source, '--out', out, *options).seconds:.1f} s"
    with api.Result(out) as result:
        ((customer, article),) = result.sql(
            "select customer_id, article_id from history where age < 9 limit 1"
        ).fetchall()
        export, query = out.parent / "export.csv", "from popularity order by popularity desc limit 10"
        twins: dict[str, tuple[list[object], Callable[[], object]]] = {
            "recommend": ([customer], lambda: result.recommend(customer).fetchall()),
            "recommend --basket": ([article], lambda: result.recommend(basket=[article]).fetchall()),
            "similar": ([article], lambda: result.similar(article).fetchall()),
            "together": ([article], lambda: result.together(article).fetchall()),
            "explain": ([customer], lambda: result.explain(customer)),
            "audience": ([article], lambda: result.audience(article).fetchall()),
            "query": ([query], lambda: result.sql(query).fetchall()),
            "export": ([export], lambda: result.export(export)),
            "export --lists together": ([export], lambda: result.export(export, lists="together")),
            "show candidates": ([], lambda: result.show("candidates").fetchall()),
            "report --projection pca": (["--no-backtest"], lambda: result.report(projection="pca", backtest=False)),
        }
        for name, (arguments, twin) in twins.items():
            process = time_hmrec(*name.split(), *arguments, "--out", out).seconds
            call = statistics.median(_time_call(twin) for _ in range(5 if process < 3 else 1))
            cells[name] = f"{process:.2f} s / {call * 1000:,.0f} ms"
    return cells


def _time_call(call: Callable[[], object]) -> float:
    start_time = time.perf_counter()
    call()
    return time.perf_counter() - start_time


def time_real_logs(work: Path, data: Path) -> None:
    """Time `hm_half`; then `hm_winter` without its last week, with it, and with four rules."""
    out, weekly = work / "real", work / "winter"
    print_header("", "time", "peak memory", "against")
    print_row("`hm_half`", time_first_build(data / "hm_half", out), "")
    shutil.rmtree(weekly, ignore_errors=True)
    shutil.copytree(data / "hm_winter", weekly)
    log = duckdb.read_parquet(str(data / "hm_winter/transactions.parquet"))
    log.filter("t_dat < '2019-04-02'").to_parquet(str(weekly / "transactions.parquet"))
    first = time_first_build(weekly, out)
    print_row("`hm_winter` without its last week", first, "")
    log.filter("t_dat >= '2019-04-02'").to_parquet(str(weekly / "transactions_week.parquet"))
    for label, rules in (("after one more week's file", []), ("after adding four rules", FOUR_RULES)):
        timing = time_hmrec("build", weekly, "--out", out, *(f"--set=rules.{rule}" for rule in rules))
        print_row(label, timing, f"{timing.seconds / first.seconds:.2f} x first build")


def time_scaling(work: Path, scale: float) -> None:
    print_header("share of the shape", "`repurchase`", "peak memory", "`ranker`", "peak memory")
    for share in (0.01, 0.1):
        data = generate_shop(work, scale * share)
        print_row(
            f"{share:.0%}",
            *(time_first_build(data, work / "scaling", "--recipe", recipe) for recipe in ("repurchase", "ranker")),
        )


def time_limits(work: Path, scale: float) -> None:
    data, out, tenfold = generate_shop(work, scale), work / "limits", work / "tenfold"
    print_header("", "time", "peak memory")
    print_row("`ranker` under 2 GB", time_first_build(data, out, "--memory-limit", "2GB"))
    if not tenfold.exists():
        (partial_directory := work / "tenfold-partial").mkdir(exist_ok=True)
        log = duckdb.read_csv(str(data / LOG), dtype={"article_id": "varchar"})
        for copy in range(10):  # the same days and articles, with customers of its own
            other = f"* replace ('{copy}' || customer_id[2:] as customer_id)"
            log.project(other).to_parquet(str(partial_directory / f"transactions_{copy}.parquet"))
        partial_directory.rename(tenfold)
    print_row(
        "`repurchase`, ten times the shape, from parquet", time_first_build(tenfold, out, "--recipe", "repurchase")
    )
    shutil.rmtree(out)


@click.command(help=__doc__)
@click.option("--work", type=click.Path(path_type=Path), default=BENCHMARK_DIRECTORY / "work/speed")
@click.option("--scale", default=1.0, help="The size of the shop; 1 is the full H&M shape.")
@click.option("--part", "parts", type=click.Choice(PARTS), multiple=True, default=PARTS)
@click.option(
    "--log",
    "logs",
    type=click.Path(exists=True, path_type=Path),
    multiple=True,
    help="Time the commands on it too.",
)
@click.option("--data", type=click.Path(exists=True, path_type=Path), envvar="HMREC_DATA", help="The real logs.")
def main(work: Path, scale: float, data: Path | None, parts: tuple[str, ...], logs: tuple[Path, ...]) -> None:
    work.mkdir(parents=True, exist_ok=True)
    time_first_build(generate_shop(work, 0.003), work / "warm")  # numba compiles its loops once for each installation
    time_first_build(generate_shop(work, 0.003), work / "warm", "--recipe", "itemcf")
    for part in parts:
        if part == "commands":
            time_commands(work, scale, logs)
        elif part == "real":
            if data:
                time_real_logs(work, data)
        else:
            {"headline": time_builds, "scaling": time_scaling, "limits": time_limits}[part](work, scale)


if __name__ == "__main__":
    main()
