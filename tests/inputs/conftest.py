import itertools
from contextlib import ExitStack

import pytest
from staging import StagedInput

from hmrec.config import update_settings
from hmrec.pipeline import run
from hmrec.pipeline.variables import load_registry
from hmrec.settings import Settings


@pytest.fixture
def write(tmp_path):
    """Return a function that writes text or bytes to a file in the shop's directory."""

    def write(content, name="orders.csv"):
        path = tmp_path / "shop" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture
def directory(tmp_path):
    (tmp_path / "shop").mkdir(exist_ok=True)
    return tmp_path / "shop"


@pytest.fixture(scope="session")
def built_in_models(tmp_path_factory):
    """The registry and the Jinja environment of a project without models, which every run would load again."""
    registry = load_registry(Settings(models=str(tmp_path_factory.mktemp("no_models"))))
    return registry, run.create_environment(registry.roots)


@pytest.fixture
def staged(tmp_path, built_in_models):
    """Return a function that stages files with the given settings, in a new build directory for each call."""
    numbers = itertools.count()
    with ExitStack() as runs:

        def stage(*source, **overrides):
            settings = update_settings(Settings(), {"source": source, "recipe": "popular", **overrides})
            with pytest.MonkeyPatch.context() as patch:
                if "models" not in overrides:
                    patch.setattr(run, "load_registry", lambda settings: built_in_models[0])
                    patch.setattr(run, "create_environment", lambda roots: built_in_models[1])
                directory = tmp_path / f"build{next(numbers)}"
                return StagedInput(runs.enter_context(run.start_run(settings, {}, run.Listener(), directory)))

        yield stage


@pytest.fixture
def read(write, staged):
    """Return a function that stages one file with the given content."""
    return lambda content, name="orders.csv", **settings: staged(write(content, name), **settings)
