"""MAP@12 on the real logs: hmrec's recipes, the peer libraries, and the ranker with each part left out.

docs/accuracy.md says what the --data directory holds. Everything is scored by hmrec's own scorer.
"""

import shutil
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from functools import partial
from pathlib import Path
from statistics import mean
from typing import Any

import click
import duckdb
import pyarrow as pa

import hmrec

BENCHMARK_DIRECTORY = Path(__file__).parent
RECIPES = ["ranker", "own_purchases", "popular", "repurchase", "itemcf", "product2vec"]
PARTS = ("recipes", "papers", "effort", "launch", "related", "peers", "left-out", "seeds")
SKIPPED_MODELS = ["bought_before", "best_sellers", "learned_neighbours", "bought_next"]
PAPER_FILES = {
    "amazon_beauty": "Beauty.txt",
    "amazon_sports": "Sports_and_Outdoors.txt",
    "amazon_toys": "Toys_and_Games.txt",
}
LAST_POSITION_DAY = date(2020, 12, 31)

Row = tuple[str, str]


@dataclass(frozen=True)
class Log:
    name: str
    last_cutoff: date
    periods: int
    horizon: int = 7
    parts: tuple[str, ...] = ("recipes", "papers", "related", "peers", "left-out", "seeds")

    def evaluate(self, project: hmrec.Project, recipes: list[str], **settings: Any) -> dict[str, Any]:
        """Return the metrics of each recipe and baseline, by name."""
        with project.evaluate(recipes, weeks=self.periods, cutoff=self.last_cutoff, **settings) as evaluation:
            return evaluation.to_dict()["recipes"] | evaluation.to_dict()["baselines"]


LOGS = [
    Log("hm_half", date(2020, 8, 19), 1, parts=("recipes", "effort")),
    Log("hm_winter", date(2019, 4, 2), 1, parts=("recipes", "effort", "launch")),
    Log("hm_tenth", date(2020, 9, 16), 2, parts=("recipes", "effort", "launch")),
    Log("hm_week", date(2020, 9, 22), 2, horizon=1),
    Log("online_retail", date(2011, 12, 3), 4),
    Log("complete_journey", date(2017, 12, 25), 4),
    Log("amazon_beauty", date(2014, 7, 10), 4),
    Log("amazon_sports", date(2014, 7, 10), 4),
    Log("amazon_toys", date(2014, 7, 10), 4, parts=("papers",)),
]


def score_recipes(log: Log, project: hmrec.Project) -> Iterator[Row]:
    metrics = log.evaluate(project, RECIPES)
    for name, figures in metrics.items():
        yield f"`{name}`", f"{figures['map']:.4f}"
    ranker = metrics["ranker"]
    yield (
        "recent / lapsed / new buyers",
        " / ".join(
            f"{ranker['splits'][split]['map']:.4f}"
            for split in ("recent", "lapsed", "new")
            if split in ranker["splits"]
        ),
    )
    for source in ranker["source_recall"][:1]:
        yield "recall of the candidates", f"{source['recall']:.0%}"


def score_paper_split(log: Log, data: Path, work: Path) -> Iterator[Row]:
    """Predict each customer's last article, as papers do. A row's day is its position before that one."""
    if log.name not in PAPER_FILES:
        return
    sequences = map(str.split, (data / "papers" / PAPER_FILES[log.name]).read_text().splitlines())
    rows = [
        {"customer_id": customer, "article_id": article, "date": LAST_POSITION_DAY - timedelta(days=distance)}
        for customer, *articles in sequences
        for distance, article in reversed(list(enumerate(reversed(articles))))
    ]
    project = hmrec.Project(pa.Table.from_pylist(rows), work / f"{log.name}-papers", config="", horizon=1, k=10)
    split = Log(log.name, LAST_POSITION_DAY, 1)
    ranker = split.evaluate(project, ["ranker"], **{"rules.exclude_bought": True})["ranker"]
    yield "last article, Recall@10 / NDCG@10", f"{ranker['recall']:.4f} / {ranker['ndcg']:.4f}"


def score_efforts(log: Log, project: hmrec.Project) -> Iterator[Row]:
    for effort in (0.3, 4):
        ranker = log.evaluate(project, ["ranker"], **{"ranker.effort": effort})["ranker"]
        yield f"`ranker.effort = {effort}`", f"{ranker['map']:.4f}"


def score_launches(log: Log, data: Path, work: Path) -> Iterator[Row]:
    """Let the day of each article's first sale stand in for its launch, which knows a little of the future."""
    source = work / f"{log.name}-launch"
    shutil.copytree(data / log.name, source, dirs_exist_ok=True)
    sales = duckdb.read_parquet(str(source / "transactions.parquet")).project("*, article_id::bigint as number")
    launches = sales.aggregate("number, min(t_dat) as launch_date").set_alias("launches")
    articles = duckdb.read_parquet(str(data / log.name / "articles.parquet")).set_alias("articles")
    joined = articles.join(launches, "articles.article_id::bigint = launches.number", "left")
    joined.project("* exclude (number)").order("article_id").to_parquet(str(source / "articles.parquet"))
    project = hmrec.Project(source, work / f"{log.name}-launch-build", config="")
    yield "with launch dates", f"{log.evaluate(project, ['ranker'])['ranker']['map']:.4f}"
    with project.build(cutoff=log.last_cutoff) as result:
        ((recall,),) = result.sql(
            "select count(rank) / count(*) from ground_truth "
            "semi join (from unsold_demand where is_launching) using (article_id) "
            "left join recommendations using (customer_id, article_id)"
        ).fetchall()
    yield "recall of purchases of launching articles, last period", f"{recall:.2%}"


def score_related(log: Log, project: hmrec.Project) -> Iterator[Row]:
    for name, figures in log.evaluate(project, ["ranker"], lists="together").items():
        yield f"together: `{name}`", f"{figures['map']:.4f}"


def score_peers(log: Log, project: hmrec.Project, interpreters: dict[str, str]) -> Iterator[Row]:
    """Yield each library's best point of its grid, chosen with hindsight."""
    scores: dict[str, dict[str, list[float]]] = {library: defaultdict(list) for library in interpreters}
    for period in range(log.periods):
        cutoff = log.last_cutoff - timedelta(days=period * log.horizon)
        directory = Path(f"{project.settings.out}-peers", str(cutoff))
        directory.mkdir(parents=True, exist_ok=True)
        history, buyers = str(directory / "history.parquet"), str(directory / "buyers.parquet")
        with project.build(["history", "buyers"], cutoff=cutoff) as result:
            result.sql("select customer_id, article_id, age from selection.history").to_parquet(history)
            result.sql("select customer_id from selection.buyers").to_parquet(buyers)
        for library, interpreter in interpreters.items():
            command = [interpreter, BENCHMARK_DIRECTORY / "peers/lists.py", library, history, directory / library]
            subprocess.run([*command, "--customers", buyers], check=True)
            for lists in sorted((directory / library).glob("*.parquet")):
                with project.score(lists, cutoff=cutoff) as evaluation:
                    scores[library][lists.stem].append(evaluation.map[lists.name])
    for library, models in scores.items():
        best = max(models, key=lambda name: mean(models[name]))
        yield f"best of {library}", f"{mean(models[best]):.4f} ({best})"


def score_skipped_models(log: Log, project: hmrec.Project) -> Iterator[Row]:
    """Yield the change in MAP without each source, and its paired 95 % margin."""
    metrics = log.evaluate(project, ["ranker"], vary={"ranker.skip": ["", *SKIPPED_MODELS]})
    default, *variants = list(metrics)[: len(SKIPPED_MODELS) + 1]
    for model, variant in zip(SKIPPED_MODELS, variants, strict=True):
        change = metrics[variant]["against"][default]
        yield f"without `{model}`", f"{change['difference']:+.4f} ± {change['high'] - change['difference']:.4f}"


def score_seeds(log: Log, project: hmrec.Project) -> Iterator[Row]:
    metrics = log.evaluate(project, ["ranker"], vary={"seed": ["0", "1", "2"]})
    yield "three seeds", ", ".join(f"{metrics[name]['map']:.4f}" for name in list(metrics)[:3])


@click.command(help=__doc__)
@click.option("--data", type=click.Path(exists=True, path_type=Path), required=True)
@click.option("--rectools", help="The Python of an environment with RecTools.")
@click.option("--work", type=click.Path(path_type=Path), default=BENCHMARK_DIRECTORY / "work/accuracy")
@click.option("--part", "parts", type=click.Choice(PARTS), multiple=True, default=PARTS)
@click.option("--log", "names", type=click.Choice([log.name for log in LOGS]), multiple=True)
def main(data: Path, rectools: str | None, work: Path, parts: tuple[str, ...], names: tuple[str, ...]) -> None:
    logs = [log for log in LOGS if log.name in names or not names]
    interpreters = dict.fromkeys(["ease", "implicit"], sys.executable) | ({"rectools": rectools} if rectools else {})
    table: dict[str, dict[str, str]] = defaultdict(dict)
    for part in parts:
        for log in (log for log in logs if part in log.parts):
            project = hmrec.Project(data / log.name, work / log.name, config="", horizon=log.horizon)
            scorers = {
                "recipes": partial(score_recipes, log, project),
                "papers": partial(score_paper_split, log, data, work),
                "effort": partial(score_efforts, log, project),
                "launch": partial(score_launches, log, data, work),
                "related": partial(score_related, log, project),
                "peers": partial(score_peers, log, project, interpreters),
                "left-out": partial(score_skipped_models, log, project),
                "seeds": partial(score_seeds, log, project),
            }
            for label, figure in scorers[part]():
                click.echo(f"{log.name}: {label} {figure}", err=True)
                table[label][log.name] = figure
    click.echo(f"| MAP@12 | {' | '.join(log.name for log in logs)} |\n|{' --- |' * (len(logs) + 1)}")
    for label, figures in table.items():
        click.echo(f"| {label} | {' | '.join(figures.get(log.name, '') for log in logs)} |")


if __name__ == "__main__":
    main()
