"""A backtest's tables as one record for each recipe, with its comparisons in words."""

from collections.abc import Mapping, Sequence
from typing import Any

from hmrec.schema import BASELINES, BASKET_BASELINES

WITHOUT_RULES_SUFFIX = " without rules"
WITHOUT_RULES_NAME = "the same recipe without rules"
INTERVAL_KEYS = ("difference", "low", "high")

Row = dict[str, Any]


def summarize_recipe(
    label: str, tables: Mapping[str, list[Row]], requested_labels: Sequence[str], *, is_basket_test: bool
) -> Row:
    """Return the metrics, comparisons and verdict of the recipe `label` from the backtest's `tables`."""

    def select_rows(table: str) -> list[Row]:
        return [{key: row[key] for key in row if key != "recipe"} for row in tables[table] if row["recipe"] == label]

    def get_intervals(prefix: str) -> dict[str, Row]:
        rows = [row for row in select_rows("comparisons") if f"{prefix}low" in row]  # a copy from 0.2.0 has no revenue
        return {row["baseline"]: {key: row[prefix + key] for key in INTERVAL_KEYS} for row in rows}

    (summary,) = select_rows("summary")
    overall, first_time, revenue = get_intervals(""), get_intervals("first_time_"), get_intervals("revenue_")
    variant_names = {label + WITHOUT_RULES_SUFFIX: WITHOUT_RULES_NAME}
    if label in requested_labels:
        variant_names[requested_labels[0]] = requested_labels[0]
    baseline_names = BASKET_BASELINES if is_basket_test else BASELINES
    names = baseline_names | {key: name for key, name in variant_names.items() if key not in baseline_names}

    verdict = f"{label} scores {summary['map']:.4f}: it {_describe_comparisons(overall, names)}."
    if not is_basket_test and summary["novelty"] is not None:
        verdict += f" {1 - summary['novelty']:.0%} of its lists is repeats."
        if "popular" in first_time:
            comparison = _describe_comparisons(first_time, {"popular": BASELINES["popular"]})
            verdict += f" On first-time purchases it {comparison}."
    if summary.get("revenue") is not None:
        decimals = 4 if summary["revenue"] < 1 else 2  # some logs scale their prices down
        if comparison := _describe_comparisons(revenue, variant_names, decimals):
            verdict += f" On the revenue of the hits, {summary['revenue']:,.{decimals}f} a buyer, it {comparison}."
    return summary | {
        "weeks": select_rows("weeks"),
        "splits": {} if is_basket_test else {row.pop("split"): row for row in select_rows("splits")},
        "against": overall,
        "first_time_against": first_time,
        "revenue_against": revenue if summary.get("revenue") is not None else {},
        "verdict": verdict,
    }


def _describe_comparisons(intervals: Mapping[str, Row], names: Mapping[str, str], decimals: int = 4) -> str:
    """Return a clause for each label in `names` that has a paired interval, joined by semicolons."""
    clauses = []
    for label, name in names.items():
        if label not in intervals:
            continue
        if intervals[label]["low"] is None:
            clauses.append(f"has too few buyers to be compared with {name}")
            continue
        interval = intervals[label]
        verb = "beats" if interval["low"] > 0 else "loses to" if interval["high"] < 0 else "cannot be told from"
        difference, low, high = (f"{interval[key]:+,.{decimals}f}" for key in INTERVAL_KEYS)
        clauses.append(f"{verb} {name} ({difference}, 95 % interval {low} to {high})")
    return "; ".join(clauses)
