"""Why a customer got an article, or did not."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import Any

from hmrec.display import TextTable, format_html, format_value
from hmrec.engine.executor import create_temp_views
from hmrec.engine.nodes import create_view_node
from hmrec.engine.session import Connection
from hmrec.engine.statements import render_statement
from hmrec.schema import COLD_START
from hmrec.store.build_reader import BuildReader, call_macro, fetch_records
from hmrec.store.ids import Id, find_article, find_customer, normalize_id
from hmrec.store.replay import replay_customers, run_step

MAX_FEATURE_COUNT = 4
SOURCE_DESCRIPTIONS = {
    "refill": "The recipe had no more to offer, so the list was filled up with best sellers.",
    "learned_neighbours": "The customer has no recent purchase, so it was chosen by the two-tower model.",
    "bought_before": "The customer has no recent purchase, bought it earlier, and it still sells.",
    "popular": "One of the shop's best sellers.",
    "repurchase": "The customer bought it in the last weeks.",
    "own_purchases": "The customer bought it before.",
    "itemcf": "It has the same kind of buyers as the customer's last purchases.",
    "product2vec": "It is bought among articles like the customer's last purchases.",
}


@dataclass(frozen=True)
class Reason:
    article_id: str
    name: str | None
    status: str
    """listed, removed_by_rule, ranked_lower or never_a_candidate."""
    summary: str
    rank: int | None
    score: float | None
    sources: list[dict[str, Any]] = field(default_factory=list)
    purchases: list[dict[str, Any]] = field(default_factory=list)
    features: list[dict[str, Any]] = field(default_factory=list)

    def format_lines(self) -> list[str]:
        lines = [f"{format_value(self.article_id)} {format_value(self.name)}".strip() + f": {self.summary}"]
        if self.sources:
            ranks = ", ".join(f"{source['source']} (rank {source['rank']})" for source in self.sources)
            lines.append(f"Proposed by {ranks}.")
        for purchase in self.purchases:
            article_text = (
                ""
                if purchase["relation"] == "this article"
                else f", {format_value(purchase['name'] or purchase['article_id'])},"
            )
            days = "" if purchase["times"] == 1 else f"{purchase['times']} days, last on "
            lines.append(f"Bought {purchase['relation']}{article_text} on {days}{purchase['last_day']}.")
        for feature in self.features:
            value = "none" if feature["value"] is None else f"{feature['value']:,.4g}"
            verb = "Raised" if feature["effect"] > 0 else "Lowered"
            lines.append(f"{verb} by {feature['meaning']}: {value} ({feature['effect']:+.2f})")
        return lines


@dataclass(frozen=True)
class Explanation:
    customer_id: str
    is_stranger: bool
    articles: list[Reason]

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    def _format_sections(self) -> list[list[str]]:
        unknown = [[f"{self.customer_id!r} is not a customer of this build, and gets the cold-start list."]]
        sources = {source["source"]: source["meaning"] for reason in self.articles for source in reason.sources}
        legend = [["The sources:", *(f"{name}: {meaning}" for name, meaning in sorted(sources.items()))]]
        reasons = [reason.format_lines() for reason in self.articles]
        return (unknown if self.is_stranger else []) + reasons + (legend if sources else [])

    def __repr__(self) -> str:
        return "\n\n".join("\n    ".join(lines) for lines in self._format_sections())

    def _repr_html_(self) -> str:
        return format_html(TextTable(lines[:1], [[line] for line in lines[1:]]) for lines in self._format_sections())


def explain(build: BuildReader, customer: Id, article: Id | None) -> Explanation:
    article_code = None if article is None else find_article(build, article)[0]
    code, customer_id = find_customer(build, customer) or (COLD_START, normalize_id(customer))
    with replay_customers(build, [code]) as cursor:
        rows = fetch_records(cursor.sql(render_statement("replay.article_status", article=article_code)))
        sources, features = _compute_ranker_details(cursor, build.plan, [row["article"] for row in rows])
    ids = [row["article_id"] for row in rows]
    related_purchases = fetch_records(call_macro(build, "purchases_behind", customer_id, ids))
    reasons = []
    for row in rows:
        proposers = sources.get(row["article"], [])
        status, summary = _describe_status(row, bool(proposers), build.run["settings"])
        purchases = [purchase for purchase in related_purchases if purchase["for_article_id"] == row["article_id"]]
        if row["score"] is None:  # with no score, there is nothing that other purchases could be behind
            purchases = [purchase for purchase in purchases if purchase["relation"] == "this article"]
        details = (proposers, purchases, features.get(row["article"], []))
        reasons.append(Reason(row["article_id"], row["name"], status, summary, row["rank"], row["score"], *details))
    return Explanation(customer_id, code == COLD_START, reasons)


def _describe_status(row: Mapping[str, Any], is_proposed: bool, settings: Mapping[str, Any]) -> tuple[str, str]:
    if row["rank"] and (promotion := settings["rules"].get("promote", {}).get(row["source"])):
        explanation = f"The promotion {row['source']} gave it a slot: {promotion['where']}."
        return "listed", f"rank {row['rank']}, {_describe_score(row, settings)}. {explanation}"
    if row["rank"]:
        explanation = (
            "" if is_proposed else " " + SOURCE_DESCRIPTIONS.get(row["source"], f"Proposed by {row['source']}.")
        )
        return "listed", f"rank {row['rank']}, {_describe_score(row, settings)}.{explanation}"
    if row["removed_by"]:
        return "removed_by_rule", f"not on the list: {row['removed_by']} removed it."
    if row["is_capped"]:
        return (
            "removed_by_rule",
            f"not on the list: it ranked high enough, but {' or '.join(_list_constraint_rules(settings))} removed it.",
        )
    if row["recipe_rank"] is None and row["was_compared"]:
        return "ranked_lower", "not on the list: it ranked lower than all that the recipe kept."
    if row["recipe_rank"] is None:
        return (
            "never_a_candidate",
            f"not on the list: it was never a candidate, as {settings['recipe']} did not propose it.",
        )
    return "ranked_lower", (
        f"not on the list: it ranked lower, at rank {row['recipe_rank']} with {_describe_score(row, settings)}, "
        f"and the list holds {settings['k']}."
    )


def _describe_score(row: Mapping[str, Any], settings: Mapping[str, Any]) -> str:
    boost = settings["rules"].get("boost")
    return f"score {row['score']:.4g}" + (f" after rules.boost ({boost})" if boost else "")


def _list_constraint_rules(settings: Mapping[str, Any]) -> list[str]:
    return [f"rules.{name}" for name in ("max_per", "max_repeats", "promote") if settings["rules"].get(name)]


Details = dict[int, list[dict[str, Any]]]


def _compute_ranker_details(
    cursor: Connection, plan: Mapping[str, Any], articles: list[int]
) -> tuple[Details, Details]:
    """Return the sources that proposed each article, and the features that moved its score most."""
    steps = {node["name"] for node in plan["nodes"]}
    sources: Details = {}
    features: Details = {}
    if "ranker_scores" in steps:
        if not cursor.execute(render_statement("replay.has_trees")).fetchall()[0][0]:
            return sources, features
        explained_rows = render_statement("replay.article_rows", name="ranker_features", articles=articles)
        create_temp_views(cursor, [create_view_node("explained_features", explained_rows)])
        run_step(cursor, "ranker_effects", ranker_features="explained_features", ranker_trees="ranker_trees")
        for row in fetch_records(cursor.sql(render_statement("replay.feature_effects"))):
            top_features = features.setdefault(row.pop("article"), [])
            meaning = plan["meanings"].get(row["feature"], row["feature"].replace("_", " "))
            if len(top_features) < MAX_FEATURE_COUNT:
                top_features.append(row | {"meaning": meaning})
    if "shortlist" not in steps:
        return sources, features
    for row in fetch_records(cursor.sql(render_statement("replay.article_rows", name="shortlist", articles=articles))):
        ranks = {name: row[f"{name}_rank"] for name in plan["sources"] if row.get(f"{name}_rank")}
        sources[row["article"]] = [
            {"source": name, "rank": int(ranks[name]), "meaning": plan["sources"][name]}
            for name in sorted(ranks, key=ranks.__getitem__)
        ]
    return sources, features
