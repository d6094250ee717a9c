"""Writes the synthetic shop to a directory."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa
from pyarrow import csv

from hmrec.demo.catalogue import generate_catalogue
from hmrec.demo.customers import generate_customers
from hmrec.demo.purchases import COLUMNS, PurchaseGenerator
from hmrec.demo.visits import generate_visits
from hmrec.engine.files import write_atomically
from hmrec.errors import UsageError
from hmrec.schema import SYNTHETIC_LOG, SYNTHETIC_MARKER, SYNTHETIC_README

MIN_SCALE = 0.0001
README = """{marker}

The files have the layout of Kaggle's H&M competition, but hold none of H&M's data.
Scores measured on them say nothing about a real shop.

Scale {scale:g} (1 is the size of the H&M data), seed {seed}.
hmrec may overwrite these files for as long as this one is here.
"""


def write_shop(directory: Path, scale: float = 0.003, seed: int = 0) -> None:
    """Generate a shop with `scale` times H&M's customers and purchases. The same seed gives the same files."""
    if not MIN_SCALE <= scale <= 1:
        raise UsageError(f"scale must be between {MIN_SCALE} and 1, not {scale}.")
    if seed < 0:
        raise UsageError(f"seed must be 0 or more, not {seed}.")
    _claim_directory(directory, README.format(marker=SYNTHETIC_MARKER, scale=scale, seed=seed))

    rng = np.random.default_rng(seed)
    catalogue = generate_catalogue(rng, scale)
    customers = generate_customers(rng, scale)
    articles = catalogue.table.sort_by("article_id")
    placeholder_prediction = " ".join(articles["article_id"][:12].to_pylist())
    submission = customers.table.select(["customer_id"])
    submission = submission.append_column("prediction", pa.repeat(placeholder_prediction, len(submission)))
    for name, table in (
        ("articles.csv", articles),
        ("customers.csv", customers.table),
        ("sample_submission.csv", submission),
    ):
        _write_csv(directory / name, table.column_names, [table])

    generator = PurchaseGenerator(rng, catalogue, customers, generate_visits(rng, customers.row_counts))
    _write_csv(directory / SYNTHETIC_LOG, COLUMNS, generator.generate_days())


def _claim_directory(directory: Path, readme_text: str) -> None:
    """Write the marker file first, so that a later run may overwrite the files of an interrupted one."""
    readme = directory / SYNTHETIC_README
    try:
        directory.mkdir(parents=True, exist_ok=True)
        is_generated = readme.is_file() and readme.read_bytes().startswith(SYNTHETIC_MARKER.encode())
        if not is_generated and any(directory.iterdir()):
            raise UsageError(f"{directory} holds files that hmrec did not write. Name a new or empty directory.")
        readme.write_text(readme_text, encoding="utf-8")
    except OSError as error:
        raise UsageError(f"Cannot write a shop to {directory}: {error.strerror}. Name another directory.") from error


def _write_csv(path: Path, columns: Sequence[str], tables: Iterable[pa.Table]) -> None:
    """Write `tables` atomically and unquoted, like Kaggle's files."""
    options = csv.WriteOptions(include_header=False, quoting_style="none", batch_size=16_384)
    with write_atomically(path) as temp_path, temp_path.open("wb") as file:
        file.write(f"{','.join(columns)}\n".encode())
        for table in tables:
            csv.write_csv(table, file, options)
