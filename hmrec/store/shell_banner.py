"""The text with which `hmrec shell` opens."""

from hmrec.store.build_reader import BuildReader

MAIN_VIEWS = {
    "recommendations": "every customer's list",
    "named_export": "the same, with the articles' names",
    "sales": "every purchase before the cut-off",
    "catalogue": "the articles",
    "customer_details": "the customers file",
    "popularity": "how much each article sells now",
    "last_purchases": "each customer's purchases; recency 1 is the latest",
    "returns": "what was sent back",
    "ledger": "what became of the input's rows",
    "rejected_lines": "the rows that could not be read",
}
EXAMPLE = "select name, popularity from popularity join catalogue using (article_id) order by popularity desc limit 5;"


def format_shell_banner(build: BuildReader) -> str:
    """Return the most used views of `build` and an example, or "" if it is only a backtest or a selection."""
    lines = [f"  {name:18}{description}" for name, description in MAIN_VIEWS.items() if build.has_model(name)]
    if not lines:
        return ""
    macros = "recommend('CUSTOMER'), neighbours('ARTICLE'), together(['ARTICLE', ...]), audience(['ARTICLE', ...])"
    return "\n".join(["Main views (.tables lists all):", *lines, f"Macros: {macros}", f"Example: {EXAMPLE}", ""])
