"""The benchmarks are too slow to run here, but each must at least start."""

import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest


@pytest.mark.parametrize("name", ["accuracy", "audience", "speed"])
def test_benchmark_starts(name):
    script = Path(__file__).parents[1] / f"benchmarks/{name}.py"
    assert "Usage:" in subprocess.check_output([sys.executable, script, "--help"], text=True)


def test_peer_script_writes_lists_for_each_grid_point(tmp_path):
    pairs = [(customer, (customer + step) % 15) for customer in range(15) for step in range(2)]
    pd.DataFrame(pairs, columns=["customer_id", "article_id"]).assign(age=1).to_parquet(tmp_path / "history.parquet")
    pd.DataFrame({"customer_id": [0, 99]}).to_parquet(tmp_path / "buyers.parquet")
    script = Path(__file__).parents[1] / "benchmarks/peers/lists.py"
    arguments = ["ease", "history.parquet", "lists", "--customers", "buyers.parquet"]
    subprocess.run([sys.executable, script, *arguments], cwd=tmp_path, check=True)
    list_sizes = [pd.read_parquet(path).groupby("customer_id").size().to_dict() for path in tmp_path.glob("lists/*")]
    assert list_sizes == [{0: 12, 99: 12}] * 3
