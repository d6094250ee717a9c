"""Notices and errors on a project's models that have, or refer to, the name of a current or retired built-in model."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import version

from hmrec.engine.models import Model, ModelRegistry, parse_header
from hmrec.errors import ModelError
from hmrec.releases import is_released_name
from hmrec.schema import RETIRED_MODELS

REF_CALL = re.compile(r"""\bref\(\s*['"](\w+)['"]""")
MAX_LISTED_COPIES = 5


def format_override_header() -> str:
    return f"-- overrides: {version('hmrec')}"


def describe_retired_model(name: str) -> str:
    """Return a sentence on what became of the built-in model `name`, or "" if it is not retired."""
    if name not in RETIRED_MODELS:
        return ""
    new_name = RETIRED_MODELS[name]
    return f"The built-in model {name} " + (f"is now called {new_name}." if new_name else "was removed.")


def check_overrides(registry: ModelRegistry) -> list[str]:
    """Return a notice for each file that may predate this release. Raise ModelError for those that cannot run."""
    models = [model for model in registry.models.values() if model.is_user_defined]
    errors = [error for model in models for error in _list_reference_errors(model, registry)]
    notices = [notice for model in models if (notice := _describe_override(model, registry))]
    for path in registry.macro_overrides:
        if "overrides" not in parse_header(path.read_text("utf-8-sig", errors="replace"), path):
            (notices if is_released_name(path.stem) else errors).append(
                f"{path} has the name of a built-in macro. Rename the file and the macro or, to replace the built-in "
                f"one, begin the file with `{format_override_header()}`."
            )
    if errors:
        raise ModelError("\n".join(errors))
    if copies := list(map(str, registry.unchanged_copies)):
        remainder = f" and {len(copies) - MAX_LISTED_COPIES} more" if len(copies) > MAX_LISTED_COPIES else ""
        notices.append(
            "Unchanged copies of an earlier release's models are ignored in favour of the current ones, and can be "
            f"deleted: {', '.join(copies[:MAX_LISTED_COPIES])}{remainder}."
        )
    return notices


@contextmanager
def list_overrides_on_error(registry: ModelRegistry) -> Iterator[None]:
    """Add to a ModelError the files that replace built-in models and may have caused it."""
    try:
        yield
    except ModelError as error:
        user_models = [model for model in registry.models.values() if model.is_user_defined]
        overrides = [model for model in user_models if model.name in registry.built_in]
        if not (named_models := [model for model in user_models if str(model.path) in str(error)]) and overrides:
            paths = ", ".join(str(model.path) for model in overrides)
            advice = f"These files replace built-in models, and must return the same columns: {paths}"
            raise ModelError(f"{error}\n{advice}") from None
        undeclared = [model for model in overrides if model in named_models and not (model.overrides or model.step)]
        if undeclared:
            advice = f"The file may be from an earlier release. {_format_eject_remedy(undeclared[0])}"
            raise ModelError(f"{error}\n{advice}") from None
        raise


def _format_eject_remedy(model: Model) -> str:
    return f"Move this file away, run `hmrec eject {model.name}`, and apply your changes to the new copy."


def _describe_override(model: Model, registry: ModelRegistry) -> str:
    """Return the notice on the name of the user's `model`, or "" if it needs none."""
    name = model.declared_name
    declaration = (
        f'`overrides="{version("hmrec")}"` in its decorator' if model.step else f"`{format_override_header()}`"
    )
    if name in RETIRED_MODELS:
        outcome = (
            "This file replaces it. Rename the file, and check it against the current model."
            if RETIRED_MODELS[name]
            else "This file replaces nothing and runs as a model of your own. Delete it, or rename it to keep it."
        )
        return f"{model.path}: {describe_retired_model(name)} {outcome}"
    if name != model.name:
        return (
            f"{model.path}: {name} is the name of a new built-in model, so yours runs as {model.name}, and your "
            f"models' refs lead to it. Rename it or, to replace the built-in one, add {declaration}."
        )
    if name in registry.built_in and not model.overrides:
        return (
            f"{model.path} replaces the built-in model {name}, which may have changed since the file was written. "
            f"Compare it with {registry.built_in[name].path or 'that model'}, then add {declaration}."
        )
    return ""


def _list_reference_errors(model: Model, registry: ModelRegistry) -> Iterator[str]:
    """Yield an error for each removed model that `model` reads, without rendering it."""
    if model.step:
        names = {parameter.partition("_over_")[0] for parameter in model.step.inputs}
    else:
        names = set(REF_CALL.findall(model.path.read_text("utf-8-sig"))) if model.path else set()
    remedy = "Change the reference; `hmrec ls` lists the models."
    if model.name in registry.built_in:
        remedy = _format_eject_remedy(model)
    for name in sorted(names - set(registry.models)):
        if name in RETIRED_MODELS and not RETIRED_MODELS[name]:
            yield f"{model.path} refers to {name!r}. {describe_retired_model(name)} {remedy}"
