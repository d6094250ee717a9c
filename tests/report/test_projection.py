import os
import subprocess
import sys

import numpy as np
import pytest

from hmrec.errors import UsageError
from hmrec.report import projection


def check_planted_clusters(method, point_count):
    rng = np.random.default_rng(0)
    clusters = np.arange(point_count) % 3
    vectors = (5 * rng.normal(size=(3, 16))[clusters] + rng.normal(size=(point_count, 16))).astype(np.float32)
    points, used_method = projection.project_vectors(vectors, method, seed=0)
    distances = np.linalg.norm(points[:, None] - points, axis=2) + np.diag([np.inf] * point_count)
    assert used_method == method
    assert (clusters[distances.argmin(axis=1)] == clusters).all()
    assert (projection.project_vectors(vectors, method, seed=0)[0] == points).all()


@pytest.mark.parametrize("method", ["pca", "tsne"])
def test_planted_clusters_stay_together(method):
    check_planted_clusters(method, 90)


@pytest.mark.slow
def test_planted_clusters_stay_together_in_umap():
    """UMAP takes a minute to compile, so its few points are projected in a process without the JIT."""
    script = f"import runpy; runpy.run_path({__file__!r})['check_planted_clusters']('umap', 30)"
    subprocess.run([sys.executable, "-c", script], env=os.environ | {"NUMBA_DISABLE_JIT": "1"}, check=True)


@pytest.mark.parametrize("vectors", [np.zeros((20, 4)), np.eye(3), np.arange(20.0)[:, None]])
def test_degenerate_vectors_fall_back_to_pca(vectors):
    points, used_method = projection.project_vectors(vectors.astype(np.float32), "tsne", seed=0)
    assert (used_method, points.shape, np.isfinite(points).all()) == ("pca", (len(vectors), 2), True)


def test_missing_package_selects_pca_or_names_the_install_command(monkeypatch):
    monkeypatch.setattr(projection, "find_spec", lambda name: None)
    assert projection.select_method(None) == "pca"
    for method, package in (("tsne", "scikit-learn"), ("umap", "umap-learn")):
        with pytest.raises(UsageError, match=f"pip install {package}"):
            projection.select_method(method)


def test_invalid_map_request_names_the_cause(full_build, minimal_build):
    with pytest.raises(UsageError, match="Did you mean 'grams'"):
        full_build.map("gram")
    with pytest.raises(UsageError, match="no projection 'mds'"):
        full_build.map(projection="mds")
    with pytest.raises(UsageError, match="too few article vectors"):
        minimal_build.map()
