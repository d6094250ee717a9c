"""What each column of a model means, for the comments in a published database."""

import re
from collections.abc import Iterable

from hmrec.engine.graph import Graph
from hmrec.engine.models import Model
from hmrec.schema import CANDIDATES

COMMON_COMMENTS = {
    "customer": "the customer's integer code",
    "article": "the article's integer code",
    "age": "days before the cut-off; yesterday is 1",
    "line": "the position in the input, which orders purchases of the same time",
    "cutoff": "the first day of the period, which its models did not see",
    "order_id": "the order or receipt, where the log has one",
    "image": "the path or address of the article's picture",
    "launch": "the date from which the article is on sale",
    "customer_age": "in years",
    "segment": "the customer's age band, and their segment where the customers file has one",
    "product": "groups the colours and sizes of one thing",
    "category": "the finest of the categories",
    "department": "the broadest of the categories",
    "vector": "learned from the purchases; alike articles point the same way",
}
SELECTS_STAR = re.compile(r"(select|\.)\s*\*|^from ", re.MULTILINE)


def collect_column_comments(models: Iterable[Model]) -> dict[str, str]:
    """Return the models' `-- column` lines, and the two columns that each candidate source is given."""
    meanings: dict[str, str] = {}
    for model in models:
        if model.part == CANDIDATES:
            meanings |= {f"{model.name}_{suffix}": f"its {suffix} in {model.name}" for suffix in ("rank", "score")}
        meanings |= model.columns
    return meanings


def get_column_comments(graph: Graph, name: str) -> dict[str, str]:
    """Return a model's own `-- column` lines, and its ancestors' for columns that it passes on."""
    sql = graph.render_model(name).node.sql
    inherited = collect_column_comments(map(graph.get_model, graph.list_ancestors([name])))
    if sql and not SELECTS_STAR.search(sql):  # a single word, such as weight, may mean something else by now
        inherited = {column: text for column, text in inherited.items() if "_" in column}
    return {**COMMON_COMMENTS, **inherited, **graph.get_model(name).columns}
