"""The files that start a project: `init` writes hmrec.toml, and `eject` copies a model out."""

import os
from pathlib import Path

import tomlkit

from hmrec import config
from hmrec.engine.error_translation import translate_errors
from hmrec.engine.files import write_atomically
from hmrec.errors import UsageError, suggest_match
from hmrec.inputs.inference.spec import InputSpec
from hmrec.pipeline.overrides import describe_retired_model, format_override_header
from hmrec.pipeline.variables import load_registry
from hmrec.settings import Settings
from hmrec.urls import get_scheme

TEMPLATE = f"""\
# hmrec's settings. Paths start at this file's directory.
format = {config.CONFIG_FORMAT}

# recipe = "ranker"       # or popular, repurchase, own_purchases, itemcf, product2vec, or one of your own
# k = 12                  # the length of a list
# horizon = 7             # how many days to predict
# memory_limit = "4GB"

[tables]  # The source's table for the log, orders, articles and customers, where it has several.

[joins]  # The column of each of those tables that has the log's ids.

[columns]  # The column that plays each role.

[rules]  # They hold for every list, and changing one retrains nothing.
# allow = "in_stock.csv"  # only these article ids
# deny = "never.csv"      # none of these
# where = "name not ilike '%gift card%'"  # a SQL condition on the catalogue
# exclude_bought = 30     # true for ever, or a number of days
# max_per.product = 1     # one colour of each product
"""


def write_config(settings: Settings, spec: InputSpec, path: Path) -> Path:
    """Write `settings` to `path`, with the tables, joins and columns of `spec` pinned."""
    values = config.get_changed_settings(config.remove_settings_secrets(settings)) | spec.reading
    values |= {f"columns.{role}": names for role, names in spec.columns.items()}
    document = tomlkit.parse(TEMPLATE)
    for key, value in values.items():
        if config.is_path_setting(key) or key.startswith("columns."):
            items = [value] if isinstance(value, str) else list(value)
            if config.is_path_setting(key):
                items = [_make_relative(path.parent, item) for item in items]
            value = items[0] if len(items) == 1 else items
        (*sections, name), table = config.split_key(key), document
        for section in sections:
            table = table.setdefault(section, {})
        table[name] = value
    with translate_errors(str(path)), write_atomically(path) as temp_path:
        temp_path.write_text(tomlkit.dumps(document), "utf-8")
    return path


def _make_relative(directory: Path, location: str) -> str:
    return location if get_scheme(location) or Path(location).is_absolute() else os.path.relpath(location, directory)


def eject(settings: Settings, name: str) -> Path:
    registry = load_registry(settings)
    files = {key: model.path for key, model in registry.built_in.items() if model.path and not model.step}
    if name not in files:
        raise UsageError(
            describe_retired_model(name)
            or f"There is no built-in SQL model named {name!r}.{suggest_match(name, files)}"
        )
    target = Path(settings.models) / registry.built_in[name].file
    for model in registry.models.values():
        if model.is_user_defined and name in (model.name, model.declared_name):
            raise UsageError(f"You have your own {name} already: {model.path}.")
    if target.exists() and target.expanduser().absolute() not in registry.unchanged_copies:
        raise UsageError(f"{target} exists already. Move it away first.")
    with translate_errors(str(target)):
        target.parent.mkdir(parents=True, exist_ok=True)
        with write_atomically(target) as temp_path:
            temp_path.write_text(f"{format_override_header()}\n{files[name].read_text('utf-8')}", "utf-8")
    return target
