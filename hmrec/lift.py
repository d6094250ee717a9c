"""The result of `hmrec lift`: a campaign's measures, and the verdict on them."""

from collections.abc import Mapping
from statistics import NormalDist
from typing import Any

from hmrec.display import TextTable, format_html, format_text

MEASURES = {
    "bought_anything": "the share who bought anything",
    "bought_listed": "the share who bought from their list",
    "revenue": "revenue for each customer",
}
MIN_CUSTOMERS, MIN_BUYERS = 30, 5
"""What the smaller group needs, its buyers counted at both groups' rate, for the intervals to hold."""
SIGNIFICANCE_LEVEL = 0.05
"""For all measures together: each is tested at its share of it (Bonferroni)."""


class Lift:
    """The mailed against the held-out customers of one campaign. Print it, or read `measures` and `verdict`."""

    def __init__(self, figures: Mapping[str, Any]) -> None:
        self._figures = figures
        self.measures: dict[str, dict[str, Any]] = {
            name: row | {"p_value": _get_p_value(row)} for name, row in figures["measures"].items()
        }
        """By measure: `mailed`, `held_out`, their `difference`, its `p_value` and its 95 % interval `low`, `high`."""
        any_purchase = self.measures["bought_anything"]
        self.mailed, self.held_out = any_purchase["mailed_customers"], any_purchase["held_out_customers"]
        buyers = any_purchase["mailed"] * self.mailed + any_purchase["held_out"] * self.held_out
        smaller = min(self.mailed, self.held_out)
        self.is_too_small = smaller < MIN_CUSTOMERS or buyers * smaller / (self.mailed + self.held_out) < MIN_BUYERS

    @property
    def effects(self) -> list[str]:
        """The measures whose difference is statistically significant."""
        if self.is_too_small:
            return []
        return [name for name, row in self.measures.items() if row["p_value"] < SIGNIFICANCE_LEVEL / len(self.measures)]

    @property
    def verdict(self) -> str:
        if self.is_too_small:
            return (
                f"The groups are too small to tell: {self.mailed:,} customers were mailed and {self.held_out:,} held "
                f"out, and each group needs {MIN_CUSTOMERS} customers and about {MIN_BUYERS} buyers."
            )
        changes = [
            f"{'raised' if row['difference'] > 0 else 'lowered'} {MEASURES[name]} "
            f"from {_format_value(name, row['held_out'])} to {_format_value(name, row['mailed'])}"
            for name, row in self.measures.items()
            if name in self.effects
        ]
        if changes:
            return f"The campaign {', and '.join(changes)}."
        any_purchase = self.measures["bought_anything"]
        return (
            "No effect of the campaign can be told from chance: it moved the share who bought anything by between "
            f"{100 * any_purchase['low']:+.1f} and {100 * any_purchase['high']:+.1f} points."
        )

    def to_dict(self) -> dict[str, Any]:
        """Return what `hmrec lift --json` prints."""
        groups = {"mailed": self.mailed, "held_out": self.held_out, "is_too_small": self.is_too_small}
        return {**self._figures, "measures": self.measures, **groups, "effects": self.effects, "verdict": self.verdict}

    def _build_sections(self) -> list[TextTable | str]:
        rows = [
            [
                MEASURES[name],
                *(_format_value(name, row[group]) for group in ("mailed", "held_out")),
                _format_value(name, row["difference"], "+"),
                f"{_format_value(name, row['low'], '+')} to {_format_value(name, row['high'], '+')}",
            ]
            for name, row in self.measures.items()
        ]
        period = f"from {self._figures['cutoff']} to {self._figures['last_day']}"
        title = f"{self.mailed:,} mailed and {self.held_out:,} held-out customers, {period}"
        return [TextTable(["", "mailed", "held out", "difference", "95 % interval"], rows, title), self.verdict]

    def __repr__(self) -> str:
        return format_text(self._build_sections())

    def _repr_html_(self) -> str:
        return format_html(self._build_sections())


def _get_p_value(row: Mapping[str, Any]) -> float:
    """Return the two-sided p-value. A `lift_measures` ejected from 0.2.0 has none, and gets a normal test's."""
    if row.get("p_value") is not None:
        return float(row["p_value"])
    return 2 * NormalDist().cdf(-abs(row["difference"]) / row["standard_error"]) if row["standard_error"] else 1.0


def _format_value(measure: str, value: float | None, sign: str = "") -> str:
    if value is None:
        return "?"
    if measure != "revenue":
        return f"{value:{sign}.1%}"
    return f"{value:{sign},.2f}" if abs(value) >= 1 else f"{value:{sign}.3g}"
