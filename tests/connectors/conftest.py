import pytest
from shops import write_shop
from staging import StagedInput

import hmrec
from hmrec.config import update_settings
from hmrec.pipeline.run import Listener, start_run
from hmrec.settings import Settings


@pytest.fixture(scope="session")
def from_files(tmp_path_factory):
    """The small shop, built from its files."""
    directory = tmp_path_factory.mktemp("files")
    return hmrec.Project(write_shop(directory / "data"), directory / "build", config="", recipe="repurchase").build()


@pytest.fixture
def read(tmp_path):
    """Reads a source without building: the purchases, the catalogue's names, and the notices."""

    def read(*source, **overrides):
        settings = update_settings(Settings(), {"source": source, "recipe": "popular", **overrides})
        with start_run(settings, {}, Listener(), tmp_path / "read") as run:
            staged = StagedInput(run)
            return staged.purchases, staged.fetch_column("catalogue", "name"), run.notices

    return read
