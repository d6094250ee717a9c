"""Runs one model on a few rows."""

from datetime import date

import pyarrow as pa
import pytest

from hmrec.config import update_settings
from hmrec.engine.executor import run_nodes
from hmrec.engine.quoting import quote_identifier
from hmrec.pipeline.run import Listener, start_run
from hmrec.settings import Settings

EVERY_ROLE = {
    "orders.csv": "customer_id,article_id,date,price,event\nann,hat,2024-01-01,2,purchase\nann,cap,2024-01-01,2,view\n",
    "articles.csv": "article_id,name,product_code,category,margin\nhat,Hat,1,hats,3\ncap,Cap,1,hats,4\n",
}


def parse_table(text):
    """Parse `a b: 1 'x' | 2 None` as two columns and two rows. A value is a Python literal with no space."""
    header, _, body = text.partition(":")
    rows = [[eval(value) for value in row.split()] for row in body.split("|") if row.strip()]
    columns = [list(values) for values in zip(*rows, strict=True)] or [pa.array([], pa.int32())] * len(header.split())
    return pa.table(dict(zip(header.split(), columns, strict=True)))


@pytest.fixture(scope="session")
def rows(tmp_path_factory):
    """Return a function that runs a model and gives `columns`, sorted and rounded. Keywords are its inputs."""
    directory = tmp_path_factory.mktemp("models")
    for name, text in EVERY_ROLE.items():
        (directory / name).write_text(text)
    defaults = update_settings(Settings(), {"source": [str(directory)], "models": str(directory / "sql"), "k": 3})

    with start_run(defaults, {}, Listener(), directory / "build") as run:

        def rows(model, columns="*", settings=(), **inputs):
            graph = run.graphs.create_graph(update_settings(defaults, dict(settings)), date(2024, 2, 1))
            aliases = {ref.name: ref.alias for ref in graph.render_model(model).refs}
            with run.runner.session.acquire_slot() as (cursor, job):
                for name, text in inputs.items():
                    cursor.register(aliases[name], parse_table(text))
                run_nodes(cursor, [graph.render_model(model).node], job)
                result = cursor.sql(f"select {columns} from {quote_identifier(model)} order by all").fetchall()
            return [tuple(round(cell, 3) if isinstance(cell, float) else cell for cell in row) for row in result]

        yield rows
