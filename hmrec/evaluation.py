"""A finished backtest."""

import os
from collections.abc import Iterator
from typing import Any

from hmrec.display import TextTable, format_html, format_text
from hmrec.schema import MEASURES, SPLITS
from hmrec.store.build_reader import BuildReader, Relation
from hmrec.store.layout import EVALUATION

MAX_PERIOD_COLUMNS = 6
LIST_MEASURES = {"revenue": "revenue of the hits", "products": "products", "categories": "categories"}
"""The measures that depend on a column role, and their names in print."""
RANKER_TABLES = [
    ("source_recall", "source", "recall", None, "Recall of each source in the training periods"),
    ("feature_gain", "feature", "gain", 10, "The features with the largest share of the gain"),
]


class Evaluation(BuildReader):
    """The last backtest in a build directory."""

    def __init__(self, out: str | os.PathLike[str] = "build") -> None:
        super().__init__(out, EVALUATION)

    def to_dict(self) -> dict[str, Any]:
        """Return what `hmrec evaluate --json` prints."""
        return {key: self.run[key] for key in ("k", "horizon", "recipes", "baselines", "notices")}

    @property
    def map(self) -> dict[str, float]:
        """MAP by recipe, the baselines last."""
        return {label: figures["map"] for label, figures in self._metrics_by_label.items()}

    @property
    def verdicts(self) -> list[str]:
        return [figures["verdict"] for figures in self.run["recipes"].values()]

    @property
    def summary(self) -> Relation:
        """One row per recipe."""
        return self.connection.table("evaluation.main.backtest_summary").order("map desc")

    @property
    def weeks(self) -> Relation:
        """One row per recipe and period."""
        return self.connection.table("evaluation.main.backtest_weeks")

    @property
    def customers(self) -> Relation:
        """One row per recipe, period and buyer."""
        return self.connection.table("evaluation.main.backtest_customers")

    @property
    def _metrics_by_label(self) -> dict[str, dict[str, Any]]:
        return {**self.run["recipes"], **self.run["baselines"]}

    @property
    def _unit(self) -> str:
        return "baskets" if self.manifest.tested_lists == "together" else "buyers"

    def build_tables(self) -> list[TextTable]:
        figures = self._metrics_by_label
        first = next(iter(figures.values()))
        periods = f"{len(first['weeks'])} x {self.run['horizon']} days from {first['weeks'][0]['cutoff']}"
        title = f"At k = {self.run['k']}: {first['buyers']:,} {self._unit} in {periods}"
        metrics = [[label, *(recipe[key] for key in MEASURES)] for label, recipe in figures.items()]
        splits = [name for name in SPLITS if name in first["splits"]]
        by_split = [[label, *(recipe["splits"][name]["map"] for name in splits)] for label, recipe in figures.items()]
        buyers = ["buyers", *(first["splits"][name]["buyers"] for name in splits)]
        if not splits:
            overview = TextTable(["", *MEASURES.values()][:-2], [row[:-2] for row in metrics], title)
            return [overview, *self._build_list_tables(), *self._build_period_tables()]
        return [
            TextTable(["", *MEASURES.values()], metrics, title),
            *self._build_list_tables(),
            *self._build_period_tables(),
            TextTable(
                ["", *(SPLITS[name] for name in splits)],
                [*by_split, buyers],
                "MAP by kind of customer and of purchase",
            ),
            *self._build_ranker_tables(),
        ]

    def _build_list_tables(self) -> Iterator[TextTable]:
        """Yield the table of `LIST_MEASURES`, unless the shop's columns give none of them."""
        recipes = self._metrics_by_label
        keys = [key for key in LIST_MEASURES if any(recipe.get(key) is not None for recipe in recipes.values())]
        if keys:
            rows = [[label, *(recipe.get(key) for key in keys)] for label, recipe in recipes.items()]
            yield TextTable(["", *(LIST_MEASURES[key] for key in keys)], rows, "Means for one list")

    def _build_period_tables(self) -> Iterator[TextTable]:
        weeks = next(iter(self._metrics_by_label.values()))["weeks"]
        table = [
            ["from", *(week["cutoff"] for week in weeks)],
            *([label, *(week["map"] for week in recipe["weeks"])] for label, recipe in self._metrics_by_label.items()),
            [self._unit, *(week["buyers"] for week in weeks)],
        ]
        if len(weeks) > MAX_PERIOD_COLUMNS:
            table = list(map(list, zip(*table, strict=True)))
        if len(weeks) > 1:
            yield TextTable(table[0], table[1:], "MAP by period")

    def _build_ranker_tables(self) -> Iterator[TextTable]:
        """Yield each source's recall and each feature's gain for the last period's trees."""
        rankers = {label: recipe for label, recipe in self.run["recipes"].items() if recipe.get("feature_gain")}
        if not rankers:
            return
        for table, key, value, row_limit, title in RANKER_TABLES:
            values = [{row[key]: row[value] for row in recipe[table]} for recipe in rankers.values()]
            names = dict.fromkeys(name for recipe_values in values for name in list(recipe_values)[:row_limit])
            yield TextTable(
                [key, *rankers],
                [[name, *(recipe_values.get(name) for recipe_values in values)] for name in names],
                title,
            )

    def __repr__(self) -> str:
        return format_text([*self.build_tables(), *self.verdicts])

    def _repr_html_(self) -> str:
        return format_html([*self.build_tables(), *self.verdicts])
