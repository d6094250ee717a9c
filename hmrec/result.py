"""The Python API of a published build."""

from __future__ import annotations  # so that inspect.signature works on types that are imported late

import os
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from hmrec.display import TextTable, format_html, format_text
from hmrec.store import queries, summary
from hmrec.store.build_reader import BuildReader, Relation
from hmrec.store.export_options import ExportOptions, Names, parse_columns, split_names
from hmrec.store.ids import Id, find_customer
from hmrec.store.layout import BUILD, format_shell_setup
from hmrec.store.shell_banner import format_shell_banner
from hmrec.urls import STDOUT, get_scheme, remove_secrets

if TYPE_CHECKING:
    from hmrec.pipeline.run import Listener
    from hmrec.store.explanation import Explanation


class Result(BuildReader):
    """The last good build in the directory `out`. With `target=None`, a backtest or a selection will do too.

    With `list`, every method answers for that named list.
    Tables come back as DuckDB relations, and ids may be given as text or as numbers.

        with hmrec.Result("build") as result:
            result.recommend("c001").show()
    """

    def __init__(
        self,
        out: str | os.PathLike[str] = "build",
        *,
        list: str | None = None,
        target: str | None = BUILD,
        directories: Mapping[str, Path] | None = None,
    ) -> None:
        super().__init__(out, target, list, directories)
        self._open_lists: dict[str, Result] = {}

    @property
    def recommendations(self) -> Relation:
        """customer_id, rank, article_id, score, source."""
        self.require_lists()
        return self.connection.table("recommendations")

    def knows(self, customer: Id) -> bool:
        """Return True if `customer` has a stored list, rather than the cold-start list."""
        self.require_lists()
        return find_customer(self, customer) is not None

    def recommend(
        self,
        customer: Id | None = None,
        n: int | None = None,
        *,
        basket: Id | Iterable[Id] | None = None,
        list: str | None = None,
    ) -> Relation:
        """Return the stored list of `customer`, or the cold-start list for None or an unknown customer.

        With `basket`, the list is computed as if the customer had also bought those articles yesterday.
        `n` keeps only the first articles, and `list` selects a named list.
        """
        build = self.open_list(list)
        build.require_lists()
        return queries.get_list(build, customer, n, basket)

    def similar(self, article: Id, n: int | None = None) -> Relation:
        """Return the `n` eligible articles most similar to `article`; by default k."""
        self.require_lists()
        return queries.find_similar(self, article, n)

    def together(self, articles: Id | Iterable[Id], n: int | None = None) -> Relation:
        """Return the `n` eligible articles that go best with an article or a cart, excluding `articles` themselves."""
        self.require_lists()
        return queries.find_together(self, articles, n)

    def explain(self, customer: Id, article: Id | None = None, *, list: str | None = None) -> Explanation:
        """Explain why each article is on a customer's list, or why `article` is or is not."""
        from hmrec.store.explanation import explain

        self.require_lists()
        return explain(self.open_list(list), customer, article)

    def audience(
        self,
        articles: Id | Iterable[Id],
        n: int = 5000,
        *,
        where: str | None = None,
        holdout: float = 0,
        holdout_seed: int = 0,
        list: str | None = None,
    ) -> Relation:
        """Return the `n` customers most likely to buy any of `articles`, among those matching the SQL `where`.

        `holdout` marks that share of them, by their id and `holdout_seed` alone, to be left unmailed as a control.
        `export` writes the marked rows to a file of their own.
        """
        from hmrec.store.audience import select_audience

        self.require_lists()
        options = ExportOptions(where=where, holdout=holdout, holdout_seed=holdout_seed)
        return select_audience(self.open_list(list), articles, n, options)

    def show(self, node: str, customers: Sequence[Id] = ()) -> Relation:
        """Return a node's rows with real ids, such as `candidates`, `ranker_features` or `training_rows`."""
        return queries.get_node_rows(self, node, [customers] if isinstance(customers, Id) else customers)

    def export(
        self,
        path: str | os.PathLike[str],
        format: str | None = None,
        rows: Relation | None = None,
        *,
        table: str | None = None,
        list: str | None = None,
        lists: str = "customers",
        with_columns: Names = (),
        columns: Names | Mapping[str, str] = (),
        where: str | None = None,
        holdout: float = 0,
        holdout_seed: int = 0,
        cold_start: bool = False,
        max_shrink: float | None = None,
    ) -> Path | str:
        """Write the lists as kaggle, long, wide, jsonl, xlsx or parquet; or `rows`, such as an audience.

        `path` is a file, an `s3://` object, `-` for stdout, or with `table` a SQLite file or a `postgresql://`
        database. It comes back as a Path, or as a URL without its password.

        `lists` may be `similar` or `together`, for every article. `columns` chooses, orders and renames the columns:
        "Email=email,name_1", a list of such entries, or a mapping of headers to names. A table is left unchanged if
        it would lose more than the share `max_shrink` of its lists.

        The customers' lists also take `with_columns` of the catalogue or the customers file, a SQL condition `where`
        on the customer, and with `cold_start` the list for unknown customers, which has no customer id. `holdout` is
        the share of a control group, which goes to NAME.holdout.EXT, or in a table is marked by `is_holdout`.
        """
        from hmrec.store import exports

        options = ExportOptions(
            split_names(with_columns), parse_columns(columns), where, holdout, holdout_seed, cold_start
        )
        target = str(path) if path == STDOUT or get_scheme(path) else Path(path).expanduser()
        exports.export(
            self.open_list(list), exports.ExportRequest(target, table, format, rows, lists, max_shrink, options)
        )
        return target if isinstance(target, Path) else remove_secrets(target)

    def report(
        self,
        path: str | os.PathLike[str] | None = None,
        *,
        customers: Sequence[Id] = (),
        articles: Sequence[Id] = (),
        projection: str | None = None,
        show_ids: bool = False,
        show_emails: bool = False,
        backtest: bool = True,
        listener: Listener | None = None,
    ) -> Path:
        """Write the build's report as one HTML page, by default `report.html` in the build directory.

        If no backtest is of these lists, it runs one where it can, unless `backtest` is false.
        Customer ids are masked unless `show_ids` is true; `show_emails` shows only e-mail addresses.
        """
        from hmrec.pipeline.build_backtest import find_or_run_backtest
        from hmrec.report.page import write_report

        self.require_lists()
        lookup_backtest = partial(find_or_run_backtest, self, listener, may_run=backtest)
        return write_report(
            self,
            path,
            lookup_backtest,
            customers=customers,
            articles=articles,
            projection=projection,
            show_ids=show_ids,
            show_emails=show_emails,
        )

    def gallery(
        self,
        customers: Sequence[Id] = (),
        articles: Sequence[Id] = (),
        show_emails: bool = False,
        show_ids: bool = False,
    ) -> object:
        """Render customers' lists and articles' neighbours, with their images, for a notebook."""
        from hmrec.report.notebook import render_gallery

        self.require_lists()
        return render_gallery(self, customers, articles, show_ids=show_ids, show_emails=show_emails)

    def map(self, colour: str | None = None, projection: str | None = None) -> object:
        """Render the projected article vectors, coloured by a column of the catalogue, for a notebook."""
        from hmrec.report.notebook import render_map

        self.require_lists()
        return render_map(self, colour, projection)

    @property
    def shell_setup(self) -> str:
        """The statements after which a DuckDB shell sees what `sql` does."""
        return format_shell_setup(self.databases)

    @property
    def shell_banner(self) -> str:
        """The most used views and an example, with which `hmrec shell` opens."""
        return format_shell_banner(self)

    def open_list(self, name: str | None) -> Result:
        """Return this build with the named list `name` in place of the main lists, or `self` for None."""
        if name is None or name == self.list_name:
            return self
        if name not in self._open_lists:
            self._open_lists[name] = Result(self.out, list=name, directories=self.directories)
        return self._open_lists[name]

    def close(self) -> None:
        for named_list in self._open_lists.values():
            named_list.close()
        super().close()

    def __repr__(self) -> str:
        return format_text(summary.summarize_build(self))

    def _repr_html_(self) -> str:
        preview = (
            [TextTable.from_relation(self.recommendations.limit(12), "The first rows")] if self.target == BUILD else []
        )
        return format_html([*summary.summarize_build(self), *preview])
