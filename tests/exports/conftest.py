import pytest

import hmrec


@pytest.fixture(scope="session")
def earlier_build(data, tmp_path_factory):
    """A `repurchase` build from before the log's last week, which no test may change."""
    project = hmrec.Project(data, tmp_path_factory.mktemp("earlier"), config="", recipe="repurchase")
    return project.build(cutoff="2024-03-04")
