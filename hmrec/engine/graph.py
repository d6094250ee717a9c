"""The models as rendered for one period, and the edges between them."""

import re
import traceback
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from datetime import date
from types import SimpleNamespace
from typing import Any

from jinja2 import Environment, TemplateError

from hmrec import schema
from hmrec.engine.external_dependencies import analyze_sql
from hmrec.engine.models import Model, ModelRegistry
from hmrec.engine.nodes import Node
from hmrec.engine.quoting import Query, Sql
from hmrec.engine.statements import render_statement_query
from hmrec.engine.templates import BUILT_IN_PREFIX, render_query
from hmrec.engine.traversal import traverse
from hmrec.errors import ModelError, UsageError, suggest_match


@dataclass(frozen=True)
class Period:
    cutoff: date | Sql
    horizon: int | Sql
    training: bool = False


@dataclass(frozen=True)
class Scope:
    """The variables of a graph's templates."""

    variables: Mapping[str, Any]
    provided: frozenset[str]
    """What a model may name after `-- needs:`."""
    skipped: tuple[str, ...]


@dataclass(frozen=True)
class Ref:
    """An edge. With `over`, the parent is gathered over a set of members or over the earlier periods."""

    name: str
    over: str | None = None

    @property
    def alias(self) -> str:
        return f"{self.name}_over_{self.over}" if self.over else self.name


@dataclass(frozen=True)
class RenderedModel:
    node: Node
    refs: tuple[Ref, ...]
    query: Query


class UnavailableError(ModelError):
    """The model, or one that it reads, needs what this run lacks."""


class Graph:
    def __init__(
        self,
        registry: ModelRegistry,
        jinja: Environment,
        create_scope: Callable[[Period], Scope],
        period: Period,
    ) -> None:
        self.registry, self.jinja, self.period = registry, jinja, period
        self._create_scope, self.scope = create_scope, create_scope(period)
        self._rendered: dict[str, RenderedModel] = {}
        self._sharded: dict[str, bool] = {}
        self._edges: dict[tuple[str, bool], list[tuple[Graph, str]]] = {}
        self._graphs_by_period: dict[Period, Graph] = {period: self}
        self.root = self
        """The graph of the run that this one is a training period of, or else this graph."""

    def for_period(self, period: Period) -> Graph:
        if period not in self._graphs_by_period:
            other = Graph(self.registry, self.jinja, self._create_scope, period)
            other.root = self.root if period.training else other
            self._graphs_by_period[period] = other
        return self._graphs_by_period[period]

    def with_variables(self, **variables: object) -> Graph:
        """Return this graph with `variables` overridden."""

        def create_scope(period: Period) -> Scope:
            scope = self._create_scope(period)
            return replace(scope, variables={**scope.variables, **variables})

        return Graph(self.registry, self.jinja, create_scope, self.period)

    def get_source_graph(self, ref: Ref) -> Graph:
        """Return the graph that renders `ref`'s model: a training graph if it is gathered over earlier periods."""
        is_earlier = ref.over in (schema.PERIODS, schema.BASE_PERIOD)
        return self.for_period(replace(self.period, training=True)) if is_earlier else self

    def get_model(self, name: str) -> Model:
        if name not in self.registry.models:
            raise UsageError(f"There is no model named {name!r}.{suggest_match(name, self.registry.models)}")
        return self.registry.models[name]

    def render_model(self, name: str, stack: tuple[str, ...] = ()) -> RenderedModel:
        """Render a model and, through its refs, all that it reads."""
        if name in stack:
            raise ModelError("These models form a cycle: " + " -> ".join([*stack[stack.index(name) :], name]))
        if name not in self._rendered:
            self._rendered[name] = self._render(self.get_model(name), (*stack, name))
        return self._rendered[name]

    def list_rendered_nodes(self) -> list[Node]:
        return [rendered.node for rendered in self._rendered.copy().values()]

    def render_qualified(self, name: str, schema_name: str, qualified_parents: Collection[str]) -> str:
        """Return a model's SQL, in which each of `qualified_parents` is read from `schema_name`."""
        return self._render(self.get_model(name), (name,), dict.fromkeys(qualified_parents, f"{schema_name}.")).node.sql

    def is_available(self, name: str, stack: tuple[str, ...] = ()) -> bool:
        try:
            self.render_model(name, stack)
        except UnavailableError:
            return False
        return True

    def describe_models(self, part: str, stack: tuple[str, ...] = ()) -> list[SimpleNamespace]:
        """Return the value of `models(part)` in a template: the runnable models of `part`, the built-in ones first."""
        members = sorted(map(self.get_model, self.list_runnable(part, stack)), key=lambda model: model.is_user_defined)
        return [
            SimpleNamespace(name=member.name, own=member.is_user_defined, places=member.places, key=member.key)
            for member in members
        ]

    def list_runnable(self, part: str, stack: tuple[str, ...] = ()) -> list[str]:
        names = self.registry.list_names(part)
        return [name for name in names if name not in self.scope.skipped and self.is_available(name, stack)]

    def is_sharded(self, name: str) -> bool:
        if name not in self._sharded:
            self._sharded[name] = name == schema.SHARD or any(
                self.is_sharded(ref.name) for ref in self.render_model(name).refs if not ref.over
            )
        return self._sharded[name]

    def list_parents(self, name: str) -> list[str]:
        names = (parent for ref in self.render_model(name).refs for parent in (ref.name, ref.over))
        return list(dict.fromkeys(filter(None, names)))

    def list_ancestors(self, names: Iterable[str], *, training: bool = True) -> list[str]:
        """Return `names` and all that they read, parents first: with `training`, in earlier periods too."""
        vertices = traverse(((self, name) for name in names), lambda vertex: vertex[0]._list_edges(vertex[1], training))
        return list(dict.fromkeys(name for _, name in vertices))

    def _list_edges(self, name: str, training: bool) -> list[tuple[Graph, str]]:
        """Return the parents of `name`, each with the graph that renders it."""
        if (name, training) not in self._edges:
            edges = []
            for ref in self.render_model(name).refs:
                if training or self.get_source_graph(ref) is self:
                    edges.append((self.get_source_graph(ref), ref.name))
                if ref.over:
                    edges.append((self, ref.over))
            self._edges[name, training] = edges
        return self._edges[name, training]

    def _render(self, model: Model, stack: tuple[str, ...], prefixes: Mapping[str, str] | None = None) -> RenderedModel:
        if missing := set(model.needs) - self.scope.provided:
            raise UnavailableError(f"{model.origin} needs '{min(missing)}', which this shop or recipe lacks.")
        refs: dict[Ref, None] = {}
        renamed_tables: dict[str, str] = {}

        def ref(name: str, over: str | None = None) -> Sql:
            edge = self._validate_ref(model, Ref(self.registry.resolve_reference(model, name), over), stack)
            refs[edge] = None
            table = (prefixes or {}).get(edge.name, "") + edge.alias
            if edge.name == name or model.step:
                return Sql(table)
            renamed_tables[Ref(name, over).alias] = table  # the model may qualify columns with the name that it used
            return Sql(Ref(name, over).alias)

        def models(part: str) -> list[SimpleNamespace]:
            return self.describe_models(part, stack)

        def places(name: str) -> int:
            return self.get_model(name).places

        node, query = Node(model.name, model.origin, kind=model.kind, is_user_defined=model.is_user_defined), Query("")
        if step := model.step:
            node = replace(node, step=step.name, module=model.module, code=step.code if model.is_user_defined else "")
            inputs = {name: str(ref(*name.split("_over_"))) for name in step.inputs}
            node = replace(node, inputs=inputs, streamed=step.streamed, options=self._resolve_options(model))
        elif model.path:
            query = self._render_template(
                model, {**self.scope.variables, "ref": ref, "models": models, "places": places}
            )
            for alias, table in renamed_tables.items():
                query = render_statement_query("nodes.aliased", alias=alias, table=table, rows=query)
            if model.is_user_defined and not model.overrides and model.name in schema.ADDED_COLUMNS:
                columns = schema.ADDED_COLUMNS[model.name]
                query = render_statement_query("migrations.added_columns", rows=query, columns=columns)
        if model.split_by:
            ref(model.split_by)
        if model.is_user_defined:
            required, reserved = schema.REQUIRED_COLUMNS, schema.RESERVED_COLUMNS
            columns = (*required.get(model.part, ()), *required.get(model.name, ()), *model.key)
            node = replace(node, required=columns, reserved=reserved.get(model.part, ()))
        # In a shard, only users' models have their key checked: the built-in ones hold the most rows.
        in_shard = any(not edge.over and self.is_sharded(edge.name) for edge in refs)
        unique = model.key if model.is_user_defined or not (in_shard or model.kind == "view") else ()
        codes = {code for edge in refs for code in self.get_source_graph(edge).render_model(edge.name).node.codes}
        if model.codes is not None:
            codes.update(model.codes)
        elif model.is_user_defined:
            codes.update(find_undeclared_codes(query.text, node.code))
        return RenderedModel(replace(node, sql=query.text, unique=unique, codes=tuple(sorted(codes))), (*refs,), query)

    def _validate_ref(self, model: Model, edge: Ref, stack: tuple[str, ...]) -> Ref:
        for parent in filter(None, (edge.name, edge.over)):
            if parent not in self.registry.models:
                hint = suggest_match(parent, self.registry.models)
                raise ModelError(f"{model.origin} refers to {parent!r}, which is not a model.{hint}")
        if edge.over:
            self.render_model(edge.over, stack)
        # A training period is another graph; only a second step back in time could make a cycle.
        source_graph = self.get_source_graph(edge)
        source_graph.render_model(edge.name, stack if source_graph is self else ())
        return edge

    def _resolve_options(self, model: Model) -> dict[str, Any]:
        assert model.step is not None
        settings = {**self.scope.variables, **self.scope.variables.get(model.section, {})}
        for name in set(model.step.options) - set(settings):
            raise ModelError(f"{model.origin} asks for {name!r}, which is no setting.{suggest_match(name, settings)}")
        return {name: settings[name] for name in model.step.options}

    def _render_template(self, model: Model, variables: Mapping[str, Any]) -> Query:
        template_name = model.file if model.is_user_defined else f"{BUILT_IN_PREFIX}:{model.file}"
        try:
            return render_query(self.jinja.get_template(template_name), variables)
        except (TemplateError, TypeError, ValueError, ArithmeticError) as error:
            frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename.endswith(".sql")]
            location = f", line {frames[-1].lineno}" if frames else ""
            raise ModelError(f"{model.origin}{location}: {error}") from None


def find_undeclared_codes(sql: str, python_source: str = "") -> list[str]:
    """Return the code columns of a user's model that has no `codes` line: each `NAME_article` made from `article`."""
    if python_source:
        return re.findall(r"""["'](\w+_article)["']\s*[:,].*["']article["']""", python_source)
    aliases = analyze_sql(sql).aliases if "_article" in sql else {}
    return [
        name
        for name, uses in aliases.items()
        if name.endswith("_article") and uses & {"article", "count"} == {"article"}
    ]
