"""The verdict section: the lists' backtest, and the ranker's candidate sources and features."""

from datetime import date, timedelta

from hmrec.report.queries import Row, read_view
from hmrec.schema import BASELINES, MEASURES, SPLITS
from hmrec.store.build_reader import BuildReader

FEATURE_COUNT = 12
PURCHASE_SPLITS = ("repeat", "first_time")
METRIC_DEFINITIONS = {
    "map": "The score: 1 if a buyer's purchases filled the top of their list, 0 if none of them was on it.",
    "recall": "The share of what a buyer bought that was on their list.",
    "precision": "The listed articles that a buyer bought, divided by {k} even if the list is shorter.",
    "ndcg": "Like the score, but it takes less off for a hit far down the list.",
    "hit_rate": "The share of buyers who bought something from their list.",
    "item_coverage": "The share of the articles that buyers bought that were on any buyer's list.",
    "customer_coverage": "The share of buyers who had bought before and whose list was more than best sellers.",
    "novelty": "The share of a buyer's list that they had never bought; the rest is repeats.",
    "revenue": "What a buyer spent on the articles of their list, before returns.",
    "products": "The number of different products on a buyer's list.",
    "categories": "The number of different categories on a buyer's list.",
}


def describe_backtest(build: BuildReader, lookup: Row) -> Row:
    """Return the values for backtest.html. `lookup` has a `record` and the lists' `label`, or `why` there is none."""
    if "record" not in lookup:
        return {"backtest": None, "untested": lookup}
    return {"backtest": _summarize_record(build, lookup["record"], lookup["label"])}


def read_source_recalls(build: BuildReader) -> list[Row]:
    rows = read_view(build, "source_recall", "recall desc, source")
    if not any(row["recall"] for row in rows):
        return []
    return [row | {"meaning": build.plan["sources"].get(row["source"])} for row in rows]


def read_feature_gains(build: BuildReader) -> list[Row]:
    rows = read_view(build, "feature_gain", "gain desc, feature", FEATURE_COUNT)
    return [row | {"meaning": build.plan["meanings"].get(row["feature"])} for row in rows if row["gain"]]


def _summarize_record(build: BuildReader, record: Row, label: str) -> Row:
    other_metrics = record["recipes"] | record["baselines"]
    metrics = other_metrics.pop(label)
    baselines = [name for name in BASELINES if name in metrics["against"]]
    charted = {"these lists": metrics} | {BASELINES[name]: other_metrics[name] for name in baselines}
    tabulated = charted | {name: values for name, values in other_metrics.items() if name not in baselines}
    cutoffs = [period["cutoff"] for period in metrics["weeks"]]
    end = date.fromisoformat(cutoffs[-1]) + timedelta(days=record["horizon"])
    splits = [name for name in SPLITS if name in metrics["splits"]]
    return {key: metrics[key] for key in ("map", "hit_rate", "novelty")} | {
        "horizon": record["horizon"],
        "notices": record["notices"],
        "buyer_counts": [period["buyers"] for period in metrics["weeks"]],
        "first_day": cutoffs[0],
        "last_day": end - timedelta(days=1),
        "days_behind": (date.fromisoformat(str(build.manifest.cutoff)) - end).days,
        "against": [other_metrics[name] | metrics["against"][name] | {"name": name} for name in baselines],
        "first_time": metrics["first_time_against"].get("popular"),
        "recipes": list(tabulated),
        "metrics": [
            {
                "name": MEASURES.get(key, key),
                "definition": definition.format(k=build.manifest.settings.k),
                "scores": [values.get(key) for values in tabulated.values()],
            }
            for key, definition in METRIC_DEFINITIONS.items()
            if metrics.get(key) is not None
        ],
        "by_period": _build_chart(cutoffs, {name: values["weeks"] for name, values in charted.items()}),
        "by_customer": _build_split_chart([name for name in splits if name not in PURCHASE_SPLITS], charted),
        "by_purchase": _build_split_chart([name for name in splits if name in PURCHASE_SPLITS], charted),
    }


def _build_split_chart(splits: list[str], metrics_by_recipe: dict[str, Row]) -> Row:
    return _build_chart(
        [SPLITS[split].split()[0] for split in splits],
        {
            recipe: [metrics["splits"].get(split, {}) for split in splits]
            for recipe, metrics in metrics_by_recipe.items()
        },
    )


def _build_chart(labels: list[str], rows_by_recipe: dict[str, list[Row]]) -> Row:
    series = [
        {"name": recipe} | {key: [row.get(key) for row in rows] for key in ("map", "margin", "buyers")}
        for recipe, rows in rows_by_recipe.items()
    ]
    return {"labels": labels, "series": series}
