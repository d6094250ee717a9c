"""One set of lists within a build: the main lists, or those of a `[lists.NAME]` section."""

from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import date
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from hmrec import schema
from hmrec.config import get_list_settings
from hmrec.engine.cache import compute_digest
from hmrec.engine.error_translation import translate_errors
from hmrec.engine.executor import create_temp_views
from hmrec.engine.files import get_file_state, sync_to_disk
from hmrec.engine.nodes import NodeResult, collect_views, create_view_node
from hmrec.engine.session import Connection, gather_results, spawn_thread
from hmrec.engine.statements import render_statement
from hmrec.errors import HmrecError
from hmrec.pipeline.manifests import create_build_manifest, create_replay_plan
from hmrec.pipeline.publication import create_build_database, list_declared_models
from hmrec.pipeline.run import Run, list_input_audits
from hmrec.store.database import Database
from hmrec.store.exports import SUBMISSION_MODEL, write_model_submission
from hmrec.store.layout import BUILD, DATABASES, LISTS, MAIN_CATALOG, MANIFEST, SUBMISSION, get_file_name
from hmrec.store.list_files import write_lists, write_submission
from hmrec.store.manifest import LogTotals, RunManifest, read_manifest


class ListBuild:
    """The steps that compute, audit and write the lists `name`, or the main lists if that is None.

    Construction checks the graph and reads no log. `graph` and the later steps run the models.
    """

    def __init__(self, run: Run, name: str | None) -> None:
        self.run, self.name = run, name
        self.settings = get_list_settings(run.settings, name) if name else run.settings
        with self.label_errors():
            self.shape = run.create_checked_graph(self.settings)
        self.database_name = get_file_name(DATABASES[BUILD], name)
        self.writers: dict[str, Callable[[Connection, Path], None]] = {get_file_name(LISTS, name): write_lists}
        self._source_names = [schema.LISTS, schema.EVERYBODY, *schema.CODES]
        if run.graphs.input_spec.kaggle and not name:
            self.writers[SUBMISSION] = write_submission  # the built-in export models' result, three times as fast
            if any(
                self.shape.get_model(model).is_user_defined for model in self.shape.registry.list_names(schema.EXPORTS)
            ):
                self.writers[SUBMISSION] = partial(write_model_submission, k=self.settings.k)
                self._source_names.append(SUBMISSION_MODEL)

    @contextmanager
    def label_errors(self) -> Iterator[None]:
        """Prefix the message of a HmrecError with the section of a named list."""
        try:
            yield
        except HmrecError as error:
            if not self.name:
                raise
            raise type(error)(f"lists.{self.name}: {error}") from None

    @cached_property
    def previous(self) -> RunManifest | None:
        """The manifest of the same lists in the published build."""
        directory, file_name = self.run.workspace.get_published(BUILD), get_file_name(MANIFEST, self.name)
        return read_manifest(directory, file_name) if directory and (directory / file_name).exists() else None

    def compute(self, cutoff: date) -> None:
        """Make the lists at `cutoff`, after the audits that compare the log with the published build."""
        run, previous = self.run, self.previous
        log_totals = previous.log_totals if previous else LogTotals()
        self.graph = graph = run.graphs.create_graph(
            self.settings, cutoff, training_k=run.settings.k, previous=previous, log_before=log_totals
        )
        run.runner.supply(graph, self._select_previous_lists())
        audits = [name for name in graph.list_runnable(schema.AUDITS) if name not in list_input_audits(graph)]
        log_audits = [name for name in audits if "previous_lists" in graph.list_parents(name)]
        self._audits = [name for name in audits if name not in log_audits]
        with self.label_errors():
            run.run_audits(graph, log_audits, self.name)
            run.runner.start(graph, list_declared_models(graph, "table"))
            self._sources = run.runner.finish(graph, self._source_names)

    def audit(self) -> None:
        self.run.runner.start(self.graph, ["list_checksum"])
        with self.label_errors():
            self.run.run_audits(self.graph, self._audits, self.name)

    @cached_property
    def database(self) -> Database:
        with self.label_errors():
            return create_build_database(self.run.runner, self.graph, self.settings)

    @cached_property
    def plan(self) -> dict[str, Any]:
        return create_replay_plan(self.graph, self.settings)

    def create_manifest(self, *, unchanged: bool) -> RunManifest:
        return create_build_manifest(self.run, self.graph, self.settings, self.previous, unchanged=unchanged)

    def write(self, directory: Path, shared_tables: Collection[NodeResult] = ()) -> None:
        """Write the database and the list files. Each of `shared_tables` is a view of the attached MAIN_CATALOG."""
        shared = {(table.view.name, table.fingerprint) for table in shared_tables}
        tables = [table for table in self.database.tables if (table.view.name, table.fingerprint) not in shared]
        links = {
            table.view.name: create_view_node(
                table.view.name, render_statement("database.linked_table", catalog=MAIN_CATALOG, name=table.view.name)
            )
            for table in self.database.tables
            if table not in tables
        }
        database = replace(self.database, tables=tables, views={**links, **self.database.views})
        jobs = [partial(database.write, self.run.runner.session, directory / self.database_name)]
        jobs += [partial(self._write_file, write, directory / name) for name, write in self.writers.items()]
        gather_results([spawn_thread(job) for job in jobs])

    def _write_file(self, write: Callable[[Connection, Path], None], path: Path) -> None:
        with self.run.runner.session.acquire_slot(path.name) as (cursor, _), translate_errors(path.name):
            create_temp_views(cursor, collect_views(self._sources))
            write(cursor, path)
        with translate_errors(path.name):
            sync_to_disk(path)  # overlaps with writing the database, so publishing does not wait for it

    def _select_previous_lists(self) -> NodeResult:
        directory = self.run.workspace.get_published(BUILD)
        path = directory and directory / get_file_name(LISTS, self.name)
        state = path and get_file_state(path)
        sql = render_statement("cache.read", paths=[path]) if state else render_statement("lists.no_previous_lists")
        return NodeResult(create_view_node("previous_lists", sql), compute_digest(state))
