"""The state that every computing command shares: the engine, the input, the audits and the cut-off."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, field
from datetime import date, timedelta
from pathlib import Path

from hmrec import schema
from hmrec.config import (
    MIN_MEMORY_BYTES,
    get_list_settings,
    parse_memory_size,
    remove_settings_secrets,
    update_settings,
)
from hmrec.engine.cluster import connect_cluster
from hmrec.engine.error_translation import translate_errors
from hmrec.engine.graph import Graph
from hmrec.engine.resources import get_resource_limits
from hmrec.engine.runner import Runner, Sharding
from hmrec.engine.session import Limits, ProgressCallback, Session
from hmrec.engine.templates import create_environment
from hmrec.errors import AuditError, DataError, UsageError
from hmrec.inputs.inference.spec import InputSpec, infer_input
from hmrec.inputs.readers.frames import stage_frame
from hmrec.inputs.readers.monitor import FileMonitor
from hmrec.inputs.readers.reader import Reader
from hmrec.pipeline.checks import check_cutoff_filters, check_graph
from hmrec.pipeline.overrides import check_overrides, list_overrides_on_error
from hmrec.pipeline.rule_variables import bind_rule_expressions
from hmrec.pipeline.variables import Graphs, load_registry
from hmrec.settings import Settings
from hmrec.store.workspace import Workspace

BYTES_PER_SHARD_ROW = 1200
"""The memory that one row of history takes in a shard, with its candidates and features."""
DEFAULT_MEMORY_BYTES = 4_000_000_000
MAX_AUDIT_ROWS = 5
READING_STAGE = "reading the input"


@dataclass(frozen=True)
class Listener:
    """The callbacks for the notices and the progress of a run."""

    notice: Callable[[str], None] = lambda text: None
    progress: ProgressCallback | None = None


@dataclass
class Run:
    settings: Settings
    workspace: Workspace
    runner: Runner
    graphs: Graphs
    listener: Listener
    monitor: FileMonitor
    describe_input: Callable[[], InputSpec]
    notices: list[str] = field(default_factory=list)

    def supervise[T](self, work: Callable[..., T], *arguments: object) -> T:
        """Call `work` with this run, showing progress and handling Ctrl-C."""
        return self.runner.session.supervise(lambda: work(self, *arguments))

    def add_notice(self, text: str) -> None:
        if text not in self.notices:
            self.notices.append(text)
            self.listener.notice(text)

    def stage_frame(self, frame: object, name: str) -> Path:
        with translate_errors(READING_STAGE):
            return stage_frame(frame, self.workspace.cache, name)

    def create_checked_graph(self, settings: Settings) -> Graph:
        graph = self.graphs.create_graph(settings)
        check_graph(graph)
        bind_rule_expressions(settings.rules, self.graphs.input_spec, self.runner.session.connection)
        return graph

    def read_log(self) -> tuple[date, date]:
        """Check the graph, stage and audit the input, and return the log's first and last day."""
        graph = self.monitor.retry_if_irregular(self._stage_input, self._restage_input)
        if self.monitor.has_unvalidated_files:
            (anomalies,) = self.runner.fetch_rows(graph, "input_anomalies")
            if anomalies["has_anomalies"] and self.monitor.validate(forces_full_read=anomalies["has_unreadable_times"]):
                graph = self._restage_input()
        self.run_audits(graph, list_input_audits(graph))
        (span,) = self.runner.fetch_rows(graph, "log_span")
        if span["last_day"] is None:
            raise DataError("The log has no purchases, so there is nothing to recommend from.")
        self.runner.session.begin_stage("running the models")
        check_cutoff_filters(self.runner, self.graphs.create_graph(self.settings, span["last_day"]))
        return span["first_day"], span["last_day"]

    def _stage_input(self) -> Graph:
        """Run every model that reads the input files, and check that none of the files changed meanwhile."""
        graph = self.create_checked_graph(self.settings)
        self.runner.finish(graph, [*list_input_audits(graph), *schema.STATIC_MODELS])
        self.monitor.check_unchanged()
        return graph

    def _restage_input(self) -> Graph:
        self.graphs.input_spec = self.describe_input()
        for text in self.graphs.input_spec.notices:
            self.add_notice(text)
        return self.monitor.retry_if_irregular(self._stage_input, self._restage_input)

    def resolve_cutoff(self) -> date:
        first_day, last_day = self.read_log()
        cutoff = self.settings.cutoff or last_day + timedelta(days=1)
        if cutoff <= first_day:
            raise DataError(f"There is no purchase before the cut-off {cutoff}: the log begins on {first_day}.")
        return cutoff

    def run_audits(self, graph: Graph, names: Iterable[str], list_name: str | None = None) -> None:
        """Run the audits `names`, each of whose rows is a failure, or a notice prefixed with `list_name`."""
        names, failures = list(names), []
        self.runner.finish(graph, names)
        for name in names:
            for row in self.runner.fetch_rows(graph, name, MAX_AUDIT_ROWS):
                text = row.get("problem") or ", ".join(f"{key} = {value}" for key, value in row.items())
                if graph.get_model(name).severity == "notice":
                    self.add_notice(f"lists.{list_name}: {text}" if list_name and text not in self.notices else text)
                else:
                    failures.append(f"The audit {name} failed: {text}")
        if failures:
            raise AuditError("\n".join(failures))


def list_input_audits(graph: Graph) -> list[str]:
    """Return the audits that read only staging models, and so can run before there is a cut-off."""
    return [
        name
        for name in graph.list_runnable(schema.AUDITS)
        if all(graph.get_model(parent).part == schema.STAGING for parent in graph.list_parents(name))
    ]


@contextmanager
def start_run(settings: Settings, frames: Mapping[str, object], listener: Listener, directory: Path) -> Iterator[Run]:
    """Start a run that locks `directory`: the build directory, or a temporary one to inspect the project."""
    if not settings.source and "source" not in frames:
        raise UsageError("Name the purchase log: give a SOURCE, or set `source` in hmrec.toml.")
    workspace, registry = Workspace(directory), load_registry(settings)
    override_notices = check_overrides(registry)
    cores, memory = get_resource_limits()
    memory_limit = settings.memory_limit or f"{max(min(memory, DEFAULT_MEMORY_BYTES), MIN_MEMORY_BYTES) / 1e9:.2g}GB"
    limits = Limits(settings.threads or cores, parse_memory_size(memory_limit), workspace.scratch / "spill")
    with ExitStack() as stack:
        stack.enter_context(workspace.hold_lock())
        stack.enter_context(list_overrides_on_error(registry))
        session = stack.enter_context(closing(Session(limits, registry.macros, listener.progress)))
        cluster = stack.enter_context(connect_cluster(settings.scheduler, limits)) if settings.scheduler else None
        with translate_errors(READING_STAGE):  # on the caller's thread, which a frame may be bound to
            staged = {name: stage_frame(frame, workspace.cache, name) for name, frame in frames.items()}
        settings = update_settings(settings, {**staged, "memory_limit": memory_limit})

        monitor = FileMonitor(workspace.cache)

        def describe_input() -> InputSpec:
            with session.acquire_slot() as (cursor, job), translate_errors(READING_STAGE):
                reader = Reader(cursor, workspace.cache, report=job.report, monitor=monitor)
                return infer_input(settings, reader, output_directory=Path(settings.out).absolute())

        def read_input() -> Graphs:
            session.begin_stage(READING_STAGE)
            input_spec = monitor.retry_if_irregular(describe_input, describe_input)
            return Graphs(
                registry, create_environment(registry.roots), input_spec, Reader(session.connection, workspace.cache)
            )

        list_settings = [settings, *(get_list_settings(settings, name) for name in settings.lists)]
        candidate_factor = max(listed_settings.list_breadth for listed_settings in list_settings) * max(
            1, settings.ranker.breadth or 1
        )
        capacity = int(limits.memory_bytes / limits.slot_count / BYTES_PER_SHARD_ROW / candidate_factor) + 1
        runner = Runner(session, workspace.cache, Sharding(settings.shards, capacity, cluster))
        run = Run(
            remove_settings_secrets(settings),
            workspace,
            runner,
            session.supervise(read_input),
            listener,
            monitor,
            describe_input,
        )
        for text in (*registry.notices, *override_notices, *run.graphs.input_spec.notices):
            run.add_notice(text)
        try:
            yield run
        except AuditError:
            # Otherwise a shop whose every build is refused would fill the disk with them.
            workspace.prune_cache("refused")
            raise
