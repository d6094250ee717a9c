"""The galleries and the article map as notebook outputs."""

import html
from collections.abc import Sequence
from dataclasses import dataclass

from hmrec.errors import UsageError
from hmrec.report.article_map import build_map
from hmrec.report.cards import CardLoader
from hmrec.report.galleries import describe_articles, describe_customers
from hmrec.report.masking import mask_values
from hmrec.report.rendering import render_page
from hmrec.store.build_reader import BuildReader
from hmrec.store.ids import Id


@dataclass(frozen=True, repr=False)
class Figure:
    """A standalone page. A notebook displays it in an iframe, which isolates its styles and scripts."""

    title: str
    html: str

    def __repr__(self) -> str:
        return f"<{self.title}: a notebook shows it, and .html is the page>"

    def _repr_html_(self) -> str:
        return (
            f'<iframe title="{self.title}" style="width: 100%; height: 760px; border: 0" '
            f'srcdoc="{html.escape(self.html)}"></iframe>'
        )


def render_gallery(
    build: BuildReader, customers: Sequence[Id], articles: Sequence[Id], *, show_ids: bool, show_emails: bool
) -> Figure:
    """Render the galleries of `customers` and `articles`, or of a sample of each if both are empty."""
    cards = CardLoader(build)
    values = {
        "customers": describe_customers(build, cards, customers) if customers or not articles else [],
        "articles": describe_articles(build, cards, articles) if articles or not customers else [],
        "map": None,
    }
    masked = mask_values(build, values, show_ids=show_ids, show_emails=show_emails)
    return Figure("Gallery", render_page("figure.html", masked))


def render_map(build: BuildReader, colour: str | None, projection: str | None) -> Figure:
    article_map = build_map(build, projection, colour)
    if article_map is None:
        raise UsageError(
            f"This {build.manifest.recipe} build has too few article vectors for a map. "
            "The recipes ranker, itemcf and product2vec learn them."
        )
    masked = mask_values(build, {"map": article_map, "customers": [], "articles": []})
    return Figure("Article map", render_page("figure.html", masked))
