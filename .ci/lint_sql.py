"""sqlfluff, with the templates rendered as hmrec renders them: `python .ci/lint_sql.py lint sql`, or `fix`.

sqlfluff's own Jinja would print values as Python does, and knows nothing of a shop's files or of `ref`.
"""

import tempfile
from collections import defaultdict
from functools import cache
from pathlib import Path

from sqlfluff.cli.commands import cli
from sqlfluff.core.errors import SQLFluffSkipFile, SQLTemplaterError
from sqlfluff.core.parser import Delimited, LiteralSegment, OneOf, RegexLexer, Sequence
from sqlfluff.core.parser import Ref as Grammar
from sqlfluff.core.plugin import hookimpl
from sqlfluff.core.plugin.host import get_plugin_manager
from sqlfluff.core.templaters import JinjaTemplater
from sqlfluff.dialects.dialect_duckdb import LambdaExpressionSegment, duckdb_dialect

import hmrec
from hmrec.demo import write_shop
from hmrec.engine.graph import Ref
from hmrec.engine.quoting import Sql
from hmrec.engine.templates import create_environment
from hmrec.pipeline.run import Listener, start_run
from hmrec.schema import SQL_DIRECTORY

RULES = {"where": "name <> ''", "exclude_bought": 30, "max_per": {"product": 1, "category": 4}}
ARGUMENTS = dict.fromkeys(["rows", "lines", "lists"], Sql("select 1")) | {"header_lines": 1, "direction": 1}
ARGUMENTS |= {"customer": 0, "articles": [0], "customer_columns": ["age"], "predicate": True}
ARGUMENTS |= dict.fromkeys(
    ["value", "mark", "order_column", "path", "last_required_column", "default_event", "line_type"], "."
)
ARGUMENTS |= dict.fromkeys(["paths", "ids", "values", "labels", "keys", "origin"], ("sku",))
ARGUMENTS |= dict.fromkeys(["has_stock", "has_slots", "has_holdout", "needs_articles"], True)
ARGUMENTS |= {"is_delimited": True, "price_is_total": False, "description": {"name": None}, "extras": {"items": None}}
ARGUMENTS |= dict.fromkeys(["source", "target", "variants", "products"], Sql("select 1"))
ARGUMENTS |= {name: defaultdict(lambda: None) for name in ("text", "typed")}
ARGUMENTS |= {"combinations": [["sku"]], "quantity_pattern": "x", "delimiter_pattern": ","}
"""What Python hands to the templates that are queries but not models."""


@cache
def variables():
    """What the templates see in a build of an invented shop that has every role and every rule."""
    with tempfile.TemporaryDirectory() as directory:
        write_shop(Path(directory, "shop"), scale=0.0001)
        settings = hmrec.Project(Path(directory, "shop"), config="", rules=RULES).settings
        with start_run(settings, {}, Listener(), Path(directory, "build")) as run:
            graph = run.graphs.create_graph(settings)
    return {
        **graph.scope.variables,
        "ref": lambda name, over=None: Sql(Ref(graph.get_model(name).name, over).alias),
        "places": lambda name: graph.get_model(name).places,
        "models": graph.describe_models,
    }


class HmrecTemplater(JinjaTemplater):
    name = "hmrec"

    def _get_jinja_env(self, config=None):
        # sqlfluff traces each character back to the source, so Jinja may trim none.
        return create_environment([SQL_DIRECTORY]).overlay(
            trim_blocks=False, lstrip_blocks=False, keep_trailing_newline=True
        )

    def process(self, **arguments):
        try:
            return super().process(**arguments)
        except SQLFluffSkipFile as error:  # or the file would pass unread
            raise SQLTemplaterError(f"Cannot trace this template (a for ... else?): {error}") from None

    def get_context(self, fname=None, config=None):
        return variables() | (ARGUMENTS if Path(fname).name.startswith("_") else {})


class Plugin:
    @hookimpl
    def get_templaters(self):
        return [HmrecTemplater]


get_plugin_manager().register(Plugin())

# sqlfluff's dialect has the parameter `$1`, but not `$name`.
duckdb_dialect.lexer_matchers.insert(0, RegexLexer("dollar_numeric_literal", r"\$\w+", LiteralSegment))

# sqlfluff's dialect lacks DuckDB's `lambda left, right: ...`.
LambdaExpressionSegment.match_grammar = OneOf(
    LambdaExpressionSegment.match_grammar,
    Sequence(
        "LAMBDA",
        Delimited(Grammar("ParameterNameSegment")),
        Grammar("ColonSegment"),
        Grammar("ExpressionSegment"),
    ),
)

if __name__ == "__main__":
    cli()
