"""The Python API of the commands that compute."""

import logging
import os
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from copy import copy
from pathlib import Path
from typing import Any

from hmrec import config as configuration
from hmrec.engine.session import Job
from hmrec.errors import UsageError
from hmrec.evaluation import Evaluation
from hmrec.lift import Lift
from hmrec.pipeline import ad_hoc, backtest, build, campaign, listing, scaffolding, script
from hmrec.pipeline.run import Listener, Run, start_run
from hmrec.result import Result
from hmrec.store import maintenance
from hmrec.store.build_reader import Parameters, Relation
from hmrec.store.invocation import EXECUTION_SETTINGS
from hmrec.store.layout import SELECTION
from hmrec.store.model_query import execute_query
from hmrec.urls import remove_secrets

__all__ = ["Job", "Listener", "Project"]

Location = str | os.PathLike[str]
FRAMES = ("source", "articles", "customers")
SAMPLE_LOG = "customer_id,article_id,t_dat,price,sales_channel_id,product,category\nc,a,2020-01-01,1,1,p,c\n"


class Project:
    """A shop's purchase log, its settings and its build directory.

    `source`, `articles` and `customers` are paths, URLs, Arrow tables, data frames or DuckDB relations. Every
    other keyword is a setting; so are those of the methods, for that call only. Both come on top of
    hmrec.toml, or of the file `config`. Notices go to the logger `hmrec`, unless there is a `listener`.

        hmrec.Project("orders.csv", rules={"deny": "recalled.txt"}).build().export("lists.csv")
    """

    def __init__(
        self,
        source: object = None,
        out: Location | None = None,
        *,
        config: Location | None = None,
        listener: Listener | None = None,
        **settings: Any,
    ) -> None:
        overrides = {key: value for key, value in {"source": source, "out": out}.items() if value is not None}
        self._frames, values = _split_frames(overrides | settings)
        self.settings = configuration.update_settings(configuration.load_settings(config), values)
        self._listener = listener or Listener(logging.getLogger("hmrec").warning)

    def build(self, select: str | Sequence[str] = (), **settings: Any) -> Result:
        """Make everybody's list and publish it, or with `select` only the chosen nodes."""
        with self._start(settings) as run:
            return Result(run.workspace.out, target=run.supervise(build.build, _as_list(select)))

    def evaluate(
        self,
        recipes: str | Sequence[str] = (),
        *,
        weeks: int = 1,
        vary: Mapping[str, Sequence[object]] | None = None,
        lists: str = "customers",
        **settings: Any,
    ) -> Evaluation:
        """Backtest recipes over `weeks` periods, for each combination of the values in `vary`.

        With `lists="together"`, it is their lists for articles that are scored, against the periods' baskets.
        """
        with self._start(settings) as run:
            run.supervise(backtest.evaluate, _as_list(recipes) or [run.settings.recipe], weeks, vary or {}, lists)
            return Evaluation(run.workspace.out)

    def score(self, lists: object, **settings: Any) -> Evaluation:
        """Score anybody's lists, a file or a frame, against the period from the cut-off."""
        with self._start(settings) as run:
            run.supervise(backtest.score, *_locate_lists(run, lists))
            return Evaluation(run.workspace.out)

    def lift(self, sent: object, **settings: Any) -> Lift:
        """Compare the mailed with the held-out customers of an export, a file or a frame, from the day `cutoff`."""
        with self._start(settings) as run:
            return Lift(run.supervise(campaign.measure_lift, *_locate_lists(run, sent)))

    def rollback(self) -> Result:
        """Publish the last full build whose lists differ from the current ones. A second call undoes the first."""
        maintenance.roll_back(Path(self.settings.out))
        return self.result

    def clean(self) -> None:
        """Remove everything in the build directory but the published build, or raise HmrecError."""
        for text in maintenance.clean(Path(self.settings.out)):
            self._listener.notice(text)

    def sql(self, query: Location | None = None, params: Parameters = None, **options: Any) -> Relation:
        """Run SQL, or a model's text with its refs and settings, and publish nothing. `file=` names a file of it.

        It runs on the last build, or on its named list `list=`. With no build, or with any other keyword, which is a
        setting, it runs on the source.
        """
        return self.run_query(query, params, **options)[1]

    def run_query(
        self,
        query: Location | None = None,
        params: Parameters = None,
        *,
        file: Location | None = None,
        list: str | None = None,
        **settings: Any,
    ) -> tuple[Result, Relation]:
        """Do what `sql` does, and also return the open database that the rows come from."""
        text, project = ad_hoc.read_query(query, file), copy(self)
        if list or ad_hoc.has_published_database(self.settings):
            result = Result(self.settings.out, list=list, target=None)
            build_settings = ad_hoc.get_build_settings(result, self.settings)
            is_changed = any(key not in EXECUTION_SETTINGS for key in settings)
            if not is_changed and (
                rendered := ad_hoc.render_on_build(result, text, build_settings, self._listener.notice)
            ):
                return result, execute_query(result, rendered, params)
            result.close()
            has_source = self.settings.source or "source" in self._frames or "source" in settings
            if list or not (is_changed and has_source):
                project.settings = build_settings
        with tempfile.TemporaryDirectory() as directory, project._start(settings) as run:
            rendered = run.supervise(ad_hoc.render_on_source, text, Path(directory))
            # The database stays readable after its file is unlinked.
            result = Result(self.settings.out, directories={SELECTION: Path(directory)})
        return result, execute_query(result, rendered, params)

    def compile(self, select: str | Sequence[str] = (), **settings: Any) -> str:
        """Return one SQL script that computes the selected nodes, with real ids, from the raw files."""
        with self._start(settings) as run:
            return run.supervise(script.compile_script, _as_list(select))

    def ls(self, select: str | Sequence[str] = (), **settings: Any) -> list[dict[str, Any]]:
        """Return each node's name, group, purpose, scope, file and parents, without running any."""
        with self._start_inspection(settings) as run:
            return listing.list_nodes(run, _as_list(select))

    def mermaid(self, select: str | Sequence[str] = (), **settings: Any) -> str:
        """Return the graph behind the lists, or of the selected nodes, as a Mermaid flowchart."""
        return listing.format_mermaid(self.ls(select or "+recommendations", **settings))

    def init(self, path: Location = configuration.CONFIG_FILE) -> Path:
        """Write a commented hmrec.toml with the tables, joins and columns found in the source."""
        if Path(path).exists():
            raise UsageError(f"{path} exists already. Edit it, or move it away first.")
        if not self.settings.source:
            raise UsageError("Name the purchase log's files: hmrec init SOURCE.")
        with self._start_inspection({}) as run:
            if configuration.remove_settings_secrets(self.settings) != self.settings:
                run.add_notice(f"The password is not written to {path}. Give it in PGPASSWORD or ~/.pgpass.")
            return scaffolding.write_config(self.settings, run.graphs.input_spec, Path(path))

    def eject(self, name: str) -> Path:
        """Copy a built-in model into the project's own directory, where it takes the built-in's place."""
        return scaffolding.eject(self.settings, name)

    @property
    def result(self) -> Result:
        """The last good build."""
        return Result(self.settings.out)

    def _start(self, overrides: Mapping[str, Any], directory: Path | None = None) -> AbstractContextManager[Run]:
        frames, values = _split_frames(overrides)
        inherited_frames = {name: frame for name, frame in self._frames.items() if name not in values}
        settings = configuration.update_settings(self.settings, values)
        return start_run(settings, inherited_frames | frames, self._listener, directory or Path(settings.out))

    @contextmanager
    def _start_inspection(self, overrides: Mapping[str, Any]) -> Iterator[Run]:
        """Start a run in a temporary directory. With no source, it reads a one-line placeholder log."""
        with tempfile.TemporaryDirectory() as directory:
            overrides = {**overrides, "scheduler": None}
            if not (self.settings.source or "source" in self._frames or "source" in overrides):
                Path(directory, "log.csv").write_text(SAMPLE_LOG)
                overrides |= {
                    "source": Path(directory, "log.csv"),
                    "query": None,
                    "columns": dict.fromkeys(self.settings.columns, ()),
                }
            with self._start(overrides, Path(directory)) as run:
                yield run


def _locate_lists(run: Run, lists: object) -> tuple[str, str]:
    """Return the path or URL of `lists`, which may be a frame, and its name in messages."""
    if isinstance(lists, str | os.PathLike):
        return os.fspath(lists), Path(remove_secrets(os.fspath(lists))).name
    return str(run.stage_frame(lists, "lists")), "lists"


def _split_frames(values: Mapping[str, Any]) -> tuple[dict[str, object], dict[str, Any]]:
    paths = (str, os.PathLike, list, tuple, type(None))
    frames = {key: value for key, value in values.items() if key in FRAMES and not isinstance(value, paths)}
    return frames, {key: value for key, value in values.items() if key not in frames}


def _as_list(names: str | Sequence[str]) -> list[str]:
    return [names] if isinstance(names, str) else list(names)
