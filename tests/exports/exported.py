"""Reads exported files without hmrec."""

import csv
import gzip
import json
from pathlib import Path

import pyarrow.parquet as pq
from python_calamine import CalamineWorkbook


def read_export(path) -> list[dict]:
    path = Path(path)
    if path.suffix == ".xlsx":
        header, *rows = CalamineWorkbook.from_path(path).get_sheet_by_index(0, load_merged_cells=False).to_python()
        return [dict(zip(header, row, strict=True)) for row in rows]
    if path.suffix == ".parquet":
        return pq.read_table(path).to_pylist()
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", newline="", encoding="utf-8") as file:
        return list(map(json.loads, file)) if ".jsonl" in path.suffixes else list(csv.DictReader(file))


def read_customers(path) -> set[str]:
    return {row["customer_id"] for row in read_export(path)}
