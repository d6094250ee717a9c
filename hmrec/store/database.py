"""Writes a self-contained DuckDB file: models with integer codes in `coded`, and with real ids in `main`."""

import uuid
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from pathlib import Path

from hmrec.engine.cache import compute_digest
from hmrec.engine.error_translation import translate_errors
from hmrec.engine.executor import create_temp_views
from hmrec.engine.graph import Graph
from hmrec.engine.models import parse_header
from hmrec.engine.nodes import Node, NodeResult, collect_views
from hmrec.engine.quoting import quote_identifier, quote_literal
from hmrec.engine.session import Connection, Job, Session, gather_results, spawn_thread
from hmrec.engine.statements import render_statement
from hmrec.store.code_columns import KEY_COLUMNS, find_code_columns, select_with_ids
from hmrec.store.comments import get_column_comments

STORAGE = "storage_version 'v1.4.0', recovery_mode no_wal_writes"


@dataclass(frozen=True)
class Database:
    graph: Graph
    tables: list[NodeResult]
    views: Mapping[str, Node] = field(default_factory=dict)
    table_macros: Mapping[str, str] = field(default_factory=dict)

    @cached_property
    def identity(self) -> str:
        comments = [(self.graph.get_model(name).description, comments) for name, comments in self._comments.items()]
        queries = [node.sql for node in self.views.values()]
        fingerprints = [table.fingerprint for table in self.tables]
        codes = [self.graph.render_model(name).node.codes for name in self._model_names]
        return compute_digest(fingerprints, comments, queries, codes, self.table_macros, self.graph.registry.macros)

    @cached_property
    def _comments(self) -> dict[str, dict[str, str]]:
        return {name: get_column_comments(self.graph, name) for name in self._model_names}

    @property
    def _model_names(self) -> list[str]:
        names = [*(table.view.name for table in self.tables), *self.views]
        return [name for name in names if name in self.graph.registry.models]

    def write(self, session: Session, path: Path) -> None:
        catalog = f"draft_{uuid.uuid4().hex}"

        def run_in_slot(task: Callable[[Connection, Job], None]) -> None:
            with session.acquire_slot(path.name) as (cursor, job), translate_errors(path.name):
                cursor.execute(f"use {catalog}; begin")
                task(cursor, job)
                cursor.execute("commit")

        with translate_errors(path.name), session.connection.cursor() as cursor:
            cursor.execute(f"attach {quote_literal(str(path))} as {catalog} ({STORAGE}); use {catalog}")
            cursor.execute(render_statement("nodes.create_schema", name="coded"))
        # Binding views and comments is single-threaded work, so each phase is spread over the slots.
        slot_count = session.limits.slot_count
        phases: list[list[Callable[[Connection, Job], None]]] = [
            [self._create_scalar_macros, self._create_tables],
            [self._create_views],
            [partial(self._create_main_views, self._model_names[index::slot_count]) for index in range(slot_count)],
            [self._create_table_macros],
        ]
        for tasks in phases:
            gather_results([spawn_thread(partial(run_in_slot, task)) for task in tasks])
        with session.acquire_slot(path.name) as (cursor, _), translate_errors(path.name):
            cursor.execute(f"checkpoint {catalog}; detach {catalog}")

    def _create_scalar_macros(self, cursor: Connection, job: Job) -> None:
        for name, macro in self.graph.registry.macros.items():
            description = parse_header(macro, name)["description"]
            cursor.execute(
                render_statement("database.create_scalar_macro", statement=macro, name=name, description=description)
            )

    def _create_tables(self, cursor: Connection, job: Job) -> None:
        cursor.execute("set search_path = 'main,memory.main'")  # the macros, which are not committed yet
        for table in self.tables:
            job.report()
            parents = collect_views(table.parents)
            create_temp_views(cursor, parents)
            name = table.view.name
            is_sorted_by_id = name == "customer_codes"  # for lookups by id
            cursor.execute(
                render_statement(
                    "database.create_table", name=name, rows=table.view.sql, is_sorted_by_id=is_sorted_by_id
                )
            )
            for parent in parents:
                cursor.execute(render_statement("nodes.drop_temp_view", name=parent.name))

    def _create_views(self, cursor: Connection, job: Job) -> None:
        cursor.execute("set schema = 'coded'")
        for node in self.views.values():
            with translate_errors(node.origin, node.sql):
                cursor.execute(replace(node, kind="view").format_statement())

    def _create_main_views(self, names: list[str], cursor: Connection, job: Job) -> None:
        """Create the view with ids of each model in `names`, and the comments of both of its forms."""
        for name in names:
            job.report()
            coded = f"coded.{quote_identifier(name)}"
            relation = cursor.table(coded)
            code_columns = find_code_columns(relation, self.graph.render_model(name).node.codes)
            comments = []
            for column in filter(self._comments[name].__contains__, relation.columns):
                comments.append(("coded", column, self._comments[name][column]))
                if column not in KEY_COLUMNS:
                    main_column = f"{column}_id" if column in code_columns else column
                    comments.append(("main", main_column, self._comments[name][column]))
            statement = render_statement(
                "database.create_main_view",
                name=name,
                rows=select_with_ids(coded, relation.columns, code_columns),
                object_type="view" if name in self.views else "table",
                description=self.graph.get_model(name).description or name,
                comments=comments,
            )
            cursor.execute(statement)

    def _create_table_macros(self, cursor: Connection, job: Job) -> None:
        for name, sql in self.table_macros.items():
            model = self.graph.get_model(name)
            with translate_errors(model.origin, sql):
                cursor.execute(
                    render_statement(
                        "database.create_table_macro", name=name, definition=sql, description=model.description
                    )
                )
