"""Queries of a published build that return rows."""

import logging
from collections.abc import Iterable, Sequence

from hmrec.engine.quoting import quote_identifier, quote_literal
from hmrec.errors import UsageError, suggest_match
from hmrec.schema import COLD_START
from hmrec.settings import MAX_K
from hmrec.store.build_reader import BuildReader, Relation, call_macro, fetch_values, run_query
from hmrec.store.ids import Id, find_article, find_articles, find_customer, normalize_id


def get_stored_list(build: BuildReader, customer: Id | None) -> Relation:
    match = None if customer is None else find_customer(build, customer)
    return call_macro(build, "recommend", match and match[1])


def get_list(build: BuildReader, customer: Id | None, n: int | None, basket: Id | Iterable[Id] | None) -> Relation:
    """Return the first `n` rows of the list of `customer`, computed anew if there is a `basket`."""
    if isinstance(customer, Iterable) and not isinstance(customer, str):
        raise UsageError("customer must be one id. For a cart, pass basket=[...].")
    k = build.manifest.settings.k
    if n is not None and _validate_count(n, MAX_K) > k:
        logging.getLogger("hmrec").warning(f"This build's lists hold {k} articles. For more, build with -k {n}.")
    if basket is None:
        rows = get_stored_list(build, customer)
    else:
        from hmrec.store.replay import compute_basket_list

        match = None if customer is None else find_customer(build, customer)
        articles = [code for code, _ in find_articles(build, basket)]
        rows = build.connection.from_arrow(compute_basket_list(build, match[0] if match else COLD_START, articles))
    return rows if n is None else rows.limit(int(n))


def find_similar(build: BuildReader, article: Id, n: int | None) -> Relation:
    _, article_id = find_article(build, article)
    count = _validate_count(build.manifest.settings.k if n is None else n, MAX_K)
    return call_macro(build, "neighbours", article_id, n=count)


def find_together(build: BuildReader, articles: Id | Iterable[Id], n: int | None) -> Relation:
    if not (ids := [article_id for _, article_id in find_articles(build, articles)]):
        raise UsageError("Name at least one article.")
    if "related" not in build.plan:
        raise UsageError("This build is from an earlier hmrec, which has no `together`. Build again.")
    count = _validate_count(build.manifest.settings.k if n is None else n, MAX_K)
    return call_macro(build, "together", ids, n=count)


def get_node_rows(build: BuildReader, name: str, customers: Sequence[Id]) -> Relation:
    """Return the rows of the node `name`. A per-customer node is replayed for `customers`, or for three sampled."""
    from hmrec.store.code_columns import select_decoded
    from hmrec.store.replay import replay_customers

    matches = [find_customer(build, customer) or (COLD_START, normalize_id(customer)) for customer in customers]
    if unknown_ids := [customer for code, customer in matches if code == COLD_START]:
        raise UsageError(f"{unknown_ids[0]!r} is not a customer of this build.")
    if node := next((node for node in build.plan["nodes"] if node["name"] == name), None):
        codes = [code for code, _ in matches] or fetch_values(run_query(build, "sampled_customer_codes"))
        with replay_customers(build, codes or [COLD_START], until=name) as cursor:
            table = f"temp.{quote_identifier(name)}"
            decoded = cursor.sql(select_decoded(table, cursor.table(table), node.get("codes", ())))
            return build.connection.from_arrow(decoded.order("all").to_arrow_table())
    if not build.has_model(name):
        nodes = [node["name"] for node in build.manifest.graph]
        hint = f" `hmrec build --select {name}` makes it." if name in nodes else suggest_match(name, nodes)
        raise UsageError(f"This build keeps no rows of {name!r}.{hint}")
    rows = build.connection.table(quote_identifier(name))
    if matches and "customer_id" not in rows.columns:
        raise UsageError(f"{name} has no customers to choose from.")
    return rows.filter(f"customer_id in {quote_literal([customer for _, customer in matches])}") if matches else rows


def _validate_count(n: int, max_count: int) -> int:
    if not 1 <= n <= max_count:
        raise UsageError(f"n must be from 1 to {max_count:,}, not {n}.")
    return int(n)
