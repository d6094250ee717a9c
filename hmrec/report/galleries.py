"""The galleries: customers with their purchases and recommendations, and articles with their related lists."""

from collections.abc import Sequence

from hmrec.report.cards import CardLoader
from hmrec.report.queries import Row, read_view
from hmrec.store.build_reader import BuildReader, fetch_records, fetch_values, run_query
from hmrec.store.explanation import Reason, explain
from hmrec.store.ids import Id, find_article, find_customer, normalize_id
from hmrec.store.queries import find_similar, find_together, get_stored_list

CUSTOMER_SAMPLE_SIZE, ARTICLE_SAMPLE_SIZE = 3, 4
MAX_PURCHASES, MAX_RELATED = 12, 12
BEST_SELLER_SOURCES = ("popular", "refill")
RELATION_PREFIXES = {"the same product": "Same product as", "the same category": "Same category as"}


def describe_customers(build: BuildReader, cards: CardLoader, requested: Id | Sequence[Id]) -> list[Row]:
    """Return a gallery entry for each of the `requested` customers, or for a sample if there are none."""
    customer_ids = _normalize_ids(requested) or [
        row["customer_id"] for row in read_view(build, "sampled_customers", "draw", CUSTOMER_SAMPLE_SIZE)
    ]
    return [_describe_customer(build, cards, customer_id) for customer_id in customer_ids]


def describe_articles(build: BuildReader, cards: CardLoader, requested: Id | Sequence[Id]) -> list[Row]:
    """Return a gallery entry for each of the `requested` articles, or for a sample of those with a related list."""
    if article_ids := _normalize_ids(requested):
        return [_describe_article(build, cards, article_id) for article_id in article_ids]
    article_ids = fetch_values(run_query(build, "gallery_articles", max_rows=ARTICLE_SAMPLE_SIZE))
    entries = [_describe_article(build, cards, article_id) for article_id in article_ids]
    return [entry for entry in entries if entry["similar"] or entry["together"]]


def _normalize_ids(ids: Id | Sequence[Id]) -> list[str]:
    return list(dict.fromkeys(map(normalize_id, [ids] if isinstance(ids, Id) else ids)))


def _describe_customer(build: BuildReader, cards: CardLoader, customer_id: str) -> Row:
    explanation = explain(build, customer_id, None)
    customer = find_customer(build, customer_id)
    purchases = fetch_records(run_query(build, "customer_purchases", customer=customer[0])) if customer else []
    sources = {row["article_id"]: row["source"] for row in fetch_records(get_stored_list(build, customer_id))}
    recommendations = [
        {"article_id": reason.article_id, "rank": reason.rank, "details": reason.format_lines()}
        | _summarize_reason(build, reason, sources.get(reason.article_id, build.manifest.recipe))
        for reason in explanation.articles
    ]
    cited_ids = {reason.purchases[0]["article_id"] for reason in explanation.articles if reason.purchases}
    return {
        "customer_id": customer_id,
        "is_unknown": customer is None,
        "article_count": len(purchases),
        "latest_purchases": cards.add_cards(purchases[:MAX_PURCHASES]),
        "cited_purchases": cards.add_cards(
            [row for row in purchases[MAX_PURCHASES:] if row["article_id"] in cited_ids]
        ),
        "recommendations": cards.add_cards(recommendations),
    }


def _summarize_reason(build: BuildReader, reason: Reason, source: str) -> Row:
    """Return the reason for a card: hmrec's words as `reason`, followed by the user's text as `subject`."""
    if source in build.manifest.settings.rules.promote:
        return {"reason": "From the promotion", "subject": source}
    if source in BEST_SELLER_SOURCES:
        return {"reason": "A best seller", "subject": ""}
    if not reason.purchases:
        return {"reason": "From", "subject": source.replace("_", " ")}
    purchase = reason.purchases[0]
    if purchase["relation"] == "this article":
        return {"reason": "Bought before", "subject": ""}
    prefix = RELATION_PREFIXES.get(purchase["relation"], "Related to")
    return {"reason": prefix, "subject": purchase["name"] or purchase["article_id"]}


def _describe_article(build: BuildReader, cards: CardLoader, requested_id: str) -> Row:
    _, article_id = find_article(build, requested_id)
    (article,) = cards.add_cards([{"article_id": article_id}])
    has_together = build.has_model("together")
    return article | {
        "similar": cards.add_cards(fetch_records(find_similar(build, article_id, MAX_RELATED))),
        "together": cards.add_cards(fetch_records(find_together(build, article_id, MAX_RELATED)))
        if has_together
        else None,
    }
