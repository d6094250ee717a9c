"""Stages a shop's files with the real engine, and reads the models as a test asks for them."""

import csv
import io
from dataclasses import dataclass
from datetime import date
from functools import cached_property

from hmrec.engine.executor import create_temp_views
from hmrec.engine.nodes import collect_views
from hmrec.pipeline.run import Run

HEADER = "customer_id,article_id,t_dat,quantity,price"
FAR_FUTURE = date(9000, 1, 1)


@dataclass
class StagedInput:
    run: Run

    @property
    def input_spec(self):
        return self.run.graphs.input_spec

    @cached_property
    def graph(self):
        return self.run.graphs.create_graph(self.run.settings, self.run.settings.cutoff or FAR_FUTURE)

    def run_query(self, sql, *models):
        finished = self.run.runner.finish(self.graph, models)
        with self.run.runner.session.acquire_slot() as (cursor, _):
            create_temp_views(cursor, collect_views(finished))
            return cursor.execute(sql).fetchall()

    def fetch_table(self, name, columns="*"):
        order = {"catalogue": "order by article", "purchases": "order by line"}.get(name, "")
        return self.run_query(f"select {columns} from (from {name} {order})", name)

    def fetch_column(self, name, column):
        return [value for (value,) in self.fetch_table(name, column)]

    def fetch_problems(self, audit):
        return " ".join(self.fetch_column(f"input_{audit}", "problem"))

    def run_audit(self):
        self.run.run_audits(self.graph, ["input_unreadable"])
        return self

    @property
    def ledger(self):
        return {reason: lines for reason, lines in self.fetch_table("ledger") if lines}

    @property
    def purchases(self):
        """(customer_id, article_id, time as text, quantity, price), in input order."""
        sql = """
            select customer_id, article_id, time::varchar, quantity, round(price::double, 3)
            from purchases left join customer_codes using (customer) left join article_codes using (article)
            order by line
        """
        return self.run_query(sql, "purchases", "customer_codes", "article_codes")

    @cached_property
    def parsed_purchases(self):
        """`purchases` before ids are coded and overlaps removed, which takes one query in place of ten."""
        columns = "customer_id, article_id, time::varchar, quantity, round(price::double, 3)"
        return self.run_query(f"select {columns} from log_lines where reason is null", "log_lines")


def format_as_csv(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **{"lineterminator": "\n"} | dialect).writerows(rows)
    return text.getvalue()
