"""A project's graph: its registry of models, and the variables of their templates."""

import json
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path
from typing import Any

from jinja2 import Environment
from msgspec.structs import replace

from hmrec import schema
from hmrec.config import convert_to_dict
from hmrec.engine.graph import Graph, Period, Scope
from hmrec.engine.models import Model, ModelRegistry
from hmrec.engine.partitions import Partition
from hmrec.engine.quoting import Query, Sql
from hmrec.engine.statements import render_statement
from hmrec.errors import DataError, UsageError, suggest_match
from hmrec.inputs.inference.spec import InputSpec
from hmrec.inputs.readers.id_lists import read_ids
from hmrec.inputs.readers.reader import Reader
from hmrec.inputs.readers.sent_exports import find_sent_files, select_sent_lists
from hmrec.pipeline.overrides import describe_retired_model
from hmrec.pipeline.rule_variables import derive_rule_variables, validate_rules
from hmrec.settings import Rules, Settings
from hmrec.store.export_options import EJECTED_MODEL_VARIABLES
from hmrec.store.manifest import LogTotals

PLACEHOLDER_CUTOFF = date(2000, 1, 1)
"""A cut-off for inspecting the graph, whose edges are the same at every date."""
CAPPED_DEPTH_FACTOR, BOUGHT_BY_DEPTH_FACTOR = 20, 3
"""How many articles `similar` and `together` look at for each slot, if a cap or bought_by may pass over some."""


def create_related_variables(settings: Settings, lists: str, carts: str | None = None) -> dict[str, object]:
    """Return the variable `related` of sql/related: for the model `carts`, or else for a macro's arguments."""
    rules = settings.rules
    depth_factor = CAPPED_DEPTH_FACTOR if rules.max_per else BOUGHT_BY_DEPTH_FACTOR if rules.bought_by else 1
    if carts:
        sizes: dict[str, object] = {"size": settings.k, "depth": settings.k * depth_factor, "cart_size": 1}
    else:
        cart_size = render_statement("database.cart_size")
        sizes = {"size": Sql("n"), "depth": Sql(f"n * {depth_factor}"), "cart_size": cart_size}
    return {"lists": lists, "carts": carts or "query_cart", "search": carts is not None, **sizes}


def load_registry(settings: Settings) -> ModelRegistry:
    supplied = [Model(name, *about) for name, about in schema.SUPPLIED_TABLES.items()]
    user_directory = Path(settings.models).expanduser().absolute()
    return ModelRegistry(schema.SQL_DIRECTORY, schema.STEPS_PACKAGE, supplied, user_directory, schema.USER_PARTS)


@dataclass
class Graphs:
    """Creates the graph for any settings, from one InputSpec."""

    registry: ModelRegistry
    jinja: Environment
    input_spec: InputSpec
    reader: Reader
    _sent_selects: dict[tuple[str, ...], Query] = field(default_factory=dict)
    """The select of the sent lists, by the value of rules.exclude_sent."""

    def create_graph(
        self, settings: Settings, cutoff: date = PLACEHOLDER_CUTOFF, *, training_k: int | None = None, **extra: object
    ) -> Graph:
        """Return the graph at `cutoff`. A named list shares the main lists' training through `training_k`."""
        self._check_names(settings)
        variables = convert_to_dict(settings) | {
            "input": self.input_spec.input,
            "partitions": [
                Partition(first_file, {"input": {**self.input_spec.input, "log": select}})
                for first_file, select in self.input_spec.input["log_partitions"].items()
            ],
            "is_shared_recipe": self.registry.models[settings.recipe].key == ("article",),
            "is_ranker_customized": self._is_ranker_customized(settings),
            "tested": schema.CUSTOMER_BACKTEST_MODELS,
            "related": create_related_variables(settings, "similar"),
            "previous": None,
            "log_before": LogTotals(),
            "roles": list(self.input_spec.columns),
            "overrides": [name for name in self.registry.built_in if self.registry.models[name].is_user_defined],
            "today": date.today(),
            "export": EJECTED_MODEL_VARIABLES,
            **extra,
        }
        # Training never reads the rules, so changing one retrains nothing.
        training_settings = replace(settings, rules=Rules(), k=training_k or settings.k)
        training_variables = self._create_rule_variables(training_settings) | {"k": training_settings.k}
        serving_variables = self._create_rule_variables(settings)

        def create_recipe_graph(used: list[str]) -> Graph:
            names = [f"{name}_vectors" for name in (settings.recipe, *reversed(used))]
            vectors = next(filter(self.registry.models.__contains__, names), None)
            provided = frozenset([*self.input_spec.columns, *used, *(["vectors"] if vectors else [])])

            recipe_variables = {"vectors": vectors, "used": used}

            def create_scope(period: Period) -> Scope:
                period_variables = (
                    variables
                    | vars(period)
                    | (training_variables if period.training else serving_variables)
                    | recipe_variables
                )
                return Scope(period_variables, provided, settings.ranker.skip)

            return Graph(self.registry, self.jinja, create_scope, Period(cutoff, settings.horizon))

        # What a model needs may be a model that the recipe reads, such as the ranker's trees.
        return create_recipe_graph(create_recipe_graph([]).list_ancestors([settings.recipe], training=False))

    def list_rule_files(self, settings: Settings) -> list[Path]:
        id_files = filter(None, [settings.rules.allow, settings.rules.deny])
        sent_files = find_sent_files(settings.rules.exclude_sent)
        return [*(Path(path).expanduser() for path in id_files), *(path for path, _ in sent_files)]

    def _is_ranker_customized(self, settings: Settings) -> bool:
        """Return True if the two-tower model's list cannot stand in for the ranking of a lapsed customer."""
        user_groups = {
            self.registry.built_in.get(name, model).group
            for name, model in self.registry.models.items()
            if model.is_user_defined
        }
        skips_lapsed_source = not {"learned_neighbours", "bought_before"}.isdisjoint(settings.ranker.skip)
        return skips_lapsed_source or not user_groups.isdisjoint(schema.RANKER_GROUPS)

    def _create_rule_variables(self, settings: Settings) -> dict[str, Any]:
        rules = settings.rules
        files = {"allow": rules.allow, "deny": rules.deny}
        ids = {
            name: read_ids(Path(path).expanduser(), self.reader, in_stock=name == "allow") if path else []
            for name, path in files.items()
        }
        if rules.allow and not ids["allow"]:
            raise DataError(f"rules.allow: {rules.allow} has no ids, or none in stock, so no article is eligible.")
        if rules.exclude_sent not in self._sent_selects:
            self._sent_selects[rules.exclude_sent] = select_sent_lists(rules.exclude_sent, self.reader)
        derived = derive_rule_variables(rules, self.input_spec) | {"sent": self._sent_selects[rules.exclude_sent]}
        return {
            "rules": convert_to_dict(settings)["rules"] | derived,
            "rule_ids": {name: json.dumps(article_ids) for name, article_ids in ids.items()},
            "list_depth": settings.list_depth,
            "list_breadth": settings.list_breadth,
        }

    def _check_names(self, settings: Settings) -> None:
        recipes = self.registry.list_names(schema.RECIPES)
        if settings.recipe not in recipes:
            hint = suggest_match(settings.recipe, recipes) or f" The recipes are {', '.join(recipes)}."
            raise UsageError(f"There is no recipe {settings.recipe!r}.{hint}")
        parts = self.registry.list_names(schema.CANDIDATES) + self.registry.list_names(schema.FEATURES)
        for name in set(settings.ranker.skip) - set(parts):
            hint = describe_retired_model(name) or suggest_match(name, parts).strip()
            raise UsageError(f"ranker.skip: {name!r} is no source or feature group. {hint}".strip())
        validate_rules(settings, self.input_spec)
