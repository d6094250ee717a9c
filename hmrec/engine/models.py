"""The definitions of models: SQL files with their headers, Python steps, and DuckDB macros."""

import importlib.util
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from graphlib import TopologicalSorter
from itertools import takewhile
from pathlib import Path
from typing import Any

from hmrec.engine.cache import compute_digest
from hmrec.engine.steps import Step, find_steps
from hmrec.errors import ModelError
from hmrec.releases import is_released_name, is_unchanged_copy
from hmrec.schema import RETIRED_MODELS

NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")
FIELD = re.compile(
    r"(key|codes|publish|cache|kind|needs|reads|severity|places|split_by|arguments"
    r"|overrides(?=: \d)|column \w+):\s*(.*)"
)
MACRO = re.compile(r"(\s*--.*\n)*\s*create (or replace )?macro ", re.IGNORECASE)
CHOICES = {
    "kind": ("table", "view", "numbered", "partitioned", "cached"),
    "publish": ("table", "view", "if_used"),
    "cache": ("content", "never"),
    "reads": ("past", "future", "labels"),
    "severity": ("error", "notice"),
}


@dataclass(frozen=True)
class Model:
    """A SQL file, a Python step, or with no `path` a table that the caller supplies."""

    name: str
    directory: str
    description: str
    path: Path | None = None
    step: Step | None = None
    module: str = ""
    is_user_defined: bool = False
    part: str = ""
    """The top directory, if it gives the model a role. An override has the built-in model's."""
    key: tuple[str, ...] = ()
    needs: tuple[str, ...] = ()
    codes: tuple[str, ...] | None = None
    """The columns other than `customer` and `article` that hold codes, or None if the header has no such line."""
    kind: str = "table"
    publish: str | None = None
    """Publish it in every build, as a table or as a view, or with `if_used` as a table where a list reads it."""
    cache: str | None = None
    """`content` fingerprints its result by the rows, and `never` also runs it in every build."""
    reads: str | None = None
    severity: str = "error"
    places: int = 20
    arguments: str | None = None
    """Set if the model is published as a table macro."""
    overrides: str | None = None
    """The release whose built-in model of the same name it replaces."""
    split_by: str | None = None
    """A model of one column, at whose values this model's column of the same name is split into chunks."""
    section: str = ""
    columns: Mapping[str, str] = field(default_factory=dict)

    @property
    def file(self) -> str:
        """The path relative to its root directory."""
        assert self.path is not None
        return f"{self.directory}/{self.path.name}".lstrip("/")

    @property
    def declared_name(self) -> str:
        """The name of its file or function, which `name` differs from if a release has renamed or taken it."""
        return self.step.name if self.step else self.path.stem if self.path else self.name

    @property
    def group(self) -> str:
        return self.part or self.directory.partition("/")[0]

    @property
    def origin(self) -> str:
        if self.is_user_defined:
            return str(self.path)
        return f"sql/{self.file}" if self.path and not self.step else self.name


class ModelRegistry:
    """Every model by name. One in `user_directory` replaces the built-in of its name, or takes one of `parts`."""

    def __init__(
        self,
        built_in: Path,
        steps_package: str,
        supplied: Iterable[Model],
        user_directory: Path,
        parts: Collection[str],
    ) -> None:
        has_user_models = user_directory.is_dir() and not user_directory.samefile(built_in)
        self.roots = [user_directory, built_in] if has_user_models else [built_in]
        self.notices: list[str] = []
        self.unchanged_copies: list[Path] = []
        """The user's files that are ignored, because they are an earlier release's built-in ones."""
        self.macro_overrides: list[Path] = []
        self._user_names: dict[str, str] = {}
        """The name of each user-defined model, by its declared name."""
        self._macros: dict[str, str] = {}
        # A step with no directory is outside the graph, and serves only a replay.
        graph_steps = [model for model in find_built_in_steps(steps_package) if model.directory]
        self.built_in = _assign_parts([*supplied, *self._read_sql(built_in, is_user_defined=False), *graph_steps])
        self.models = dict(self.built_in)
        if has_user_models:
            self._add_user_models(user_directory, parts)

    def _add_user_models(self, root: Path, parts: Collection[str]) -> None:
        models = list(self._read_sql(root, is_user_defined=True))
        for path in sorted(root.rglob("[!_.]*.py")):
            directory = _get_relative_directory(path, root)
            steps = list(_read_steps(path, directory, is_user_defined=True))
            if not steps and directory in parts:
                self.notices.append(f"{path} has no function under @hmrec.step, so it is not a model.")
            models += steps
        for model in _assign_parts(models).values():
            name = self._user_names[model.name] = self._resolve_user_name(model)
            if name in self.models and self.models[name].is_user_defined:
                raise ModelError(f"{self.models[name].path} and {model.path} both stand for {name}. Remove one.")
            model = replace(model, name=name)
            if name in self.built_in:
                self.models[name] = _inherit_header(model, self.built_in[name])
            else:
                self.models[name] = replace(model, part=model.part if model.part in parts else "")

    def _resolve_user_name(self, model: Model) -> str:
        """Return the name under which the user's `model` keeps the meaning that it had in an earlier release."""
        if model.name in self.built_in and not (model.overrides or is_released_name(model.name)):
            return f"user_{model.name}"
        return RETIRED_MODELS.get(model.name) or model.name

    def resolve_reference(self, model: Model, name: str) -> str:
        """Return the name of the model that `model` means by `ref(name)`."""
        if model.is_user_defined and not model.overrides and name in self._user_names:
            return self._user_names[name]
        return RETIRED_MODELS.get(name) or name

    def list_names(self, part: str) -> list[str]:
        return sorted(name for name, model in self.models.items() if model.part == part)

    @cached_property
    def macros(self) -> dict[str, str]:
        """The statements that make the DuckDB macros, each after those that it calls."""
        calls = {
            name: [other for other in self._macros if other != name and f"{other}(" in text]
            for name, text in self._macros.items()
        }
        return {name: self._macros[name] for name in TopologicalSorter(calls).static_order()}

    @cached_property
    def macros_digest(self) -> str:
        return compute_digest(self.macros)

    def _read_sql(self, root: Path, *, is_user_defined: bool) -> Iterator[Model]:
        for path in sorted(root.rglob("[!_.]*.sql")):
            text = path.read_text("utf-8-sig", errors="replace")
            if is_user_defined and is_unchanged_copy(path):
                self.unchanged_copies.append(path)
            elif MACRO.match(text):
                if _get_relative_directory(path, root) == "macros":
                    if path.stem in self._macros:
                        self.macro_overrides.append(path)
                    self._macros[path.stem] = text.strip().removesuffix(";")
            elif NAME.fullmatch(path.stem) and "\ufffd" not in text:
                yield Model(
                    path.stem,
                    _get_relative_directory(path, root),
                    path=path,
                    is_user_defined=is_user_defined,
                    **parse_header(text, path),
                )
            elif "ref(" in text.replace("\0", ""):  # other files are unrelated to hmrec
                raise ModelError(
                    f"{path}: a model must be UTF-8 text, named with letters, digits and underscores only."
                )


@cache
def find_built_in_steps(package: str) -> list[Model]:
    spec = importlib.util.find_spec(package)
    assert spec is not None and spec.origin is not None
    paths = sorted(Path(spec.origin).parent.glob("*.py"))
    return [model for path in paths for model in _read_steps(path, "", module=f"{package}.{path.stem}")]


def _inherit_header(override: Model, built_in: Model) -> Model:
    """Return `override` with the part of `built_in`, and with the declarations of it that `override` omits."""
    return replace(
        override,
        part=built_in.part,
        codes=built_in.codes if override.codes is None else override.codes,
        publish=override.publish or built_in.publish,
        cache=override.cache or built_in.cache,
    )


def _get_relative_directory(path: Path, root: Path) -> str:
    return "/".join(path.relative_to(root).parts[:-1])


def _read_steps(path: Path, directory: str, **fields: Any) -> Iterator[Model]:
    for step in find_steps(path):
        header = {"directory": directory, **step.header}
        for name in {"key", "needs", "codes"} & set(header):
            header[name] = tuple(NAME.findall(str(header[name])))
        yield Model(step.name, description=step.description, path=path, step=step, **header, **fields)


def parse_header(text: str, path: Path | str) -> dict[str, Any]:
    description: list[str] = []
    header: dict[str, Any] = {"columns": {}}
    for line in takewhile(lambda line: line.startswith("--"), text.lstrip().splitlines()):
        comment = line.removeprefix("--").strip()
        if not (match := FIELD.fullmatch(comment)):
            description.append(comment)
            continue
        name, value = match.groups()
        if name.startswith("column "):
            header["columns"][name.removeprefix("column ")] = value
        elif name in ("key", "needs", "codes"):
            header[name] = tuple(NAME.findall(value))
        elif name == "places" and value.isdecimal():
            header[name] = int(value)
        elif name in ("arguments", "overrides", "split_by") or value in CHOICES.get(name, ()):
            header[name] = value
        else:
            choices = " or ".join(CHOICES.get(name, ["a number"]))
            raise ModelError(f"{path}: '{name}' must be {choices}, not {value!r}.")
    return header | {"description": " ".join(description)}


def _assign_parts(models: list[Model]) -> dict[str, Model]:
    """Give each model its top directory's part, unless it is a helper of the model that names its directory."""
    recipe_directories = {model.directory for model in models if model.directory.endswith(f"/{model.name}")}
    by_name: dict[str, Model] = {}
    for model in models:
        if model.name in by_name:
            raise ModelError(f"{by_name[model.name].path} and {model.path} both have a model {model.name}. Rename one.")
        is_helper = model.directory in recipe_directories and not model.directory.endswith(f"/{model.name}")
        by_name[model.name] = replace(model, part="" if is_helper else model.group)
    return by_name
