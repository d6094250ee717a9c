"""Every view and macro of a published database, in the oldest DuckDB that the manual names."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

OLDEST = "2.0.0"
FOLDER = Path(os.environ.get("HMREC_OLDEST_DUCKDB", Path(sys.prefix, "oldest-duckdb")))
ARGUMENTS = {
    "as_of": "'2024-02-01'",
    "given_id": "'c001'",
    "given_customer_id": "'c001'",
    **dict.fromkeys(["given_ids", "given_article_ids", "known"], "['a00']"),
    **dict.fromkeys(["n", "days", "size", "holdout_seed", "seed"], "3"),
    **dict.fromkeys(["holdout", "share", "number", "age"], "0.5"),
    "given_articles": "[0]",
    "is_hm": "true",
    "formats": "['%d.%m.%Y']",
    "zone": "'UTC'",
    "mark": "'.'",
}
"""By parameter. Any other gets text."""
PRIOR_TERMS = ["repeat", "staple", "best_seller", "learned", "learned_best", "successor", "viewed", "proposed"]
CALLS = {
    "as_floats": "[0.5]",
    "binary_as_text": "'a00'::blob",
    "compute_prior": ", ".join([str(dict.fromkeys(PRIOR_TERMS, 0.5))] * 2),
    "first_row": "timestamp '2024-02-01', 1",
    "boost_score": "-1.5, 2",
    "pack_sort_key": "0.5::float, 3",
    "recommend": "'c001'",
    "select_within_caps": "[[{'group_code': -1, 'cap': 1}], [{'group_code': -2, 'cap': 1}]], 2",
    "unpack_article": "0.5",
    "english_month": "'1 mars 2024', ['mars'], ['Mar']",
}
"""The arguments of the macros that those do not fit."""
COUNT = """
import json, sys, duckdb
database = duckdb.connect(sys.argv[1], read_only=True, config={"autoinstall_known_extensions": False})
def count(query):
    print(query, file=sys.stderr)
    return len(database.execute(query).fetchall())
print(json.dumps([duckdb.__version__, [count(query) for query in json.load(sys.stdin)]]))
"""


@pytest.mark.skipif(not FOLDER.exists(), reason=f"DuckDB {OLDEST} is not in {FOLDER}, where `make test` puts it")
def test_every_view_and_macro_runs(built):
    views = built.sql("select view_name from duckdb_views() where database_name = 'hmrec' and schema_name = 'main'")
    queries = [f'from "{name}"' for (name,) in views.fetchall()]  # each reads its twin in `coded`
    for macro in built.fetch_rows("from duckdb_functions() where database_name = 'hmrec'"):
        name, verb = macro["function_name"], "from" if macro["function_type"] == "table_macro" else "select"
        arguments = CALLS.get(name) or ", ".join(ARGUMENTS.get(parameter, "'a00'") for parameter in macro["parameters"])
        queries.append(f"{verb} {name}({arguments})")
    completed = subprocess.run(
        [sys.executable, "-c", COUNT, built.out / "hmrec.duckdb"],
        input=json.dumps(queries),
        env=os.environ | {"PYTHONPATH": str(FOLDER)},
        capture_output=True,
        text=True,
    )
    assert completed.returncode == 0, completed.stderr[-1500:]
    version, counts = json.loads(completed.stdout)
    rows = dict(zip(queries, counts, strict=True))
    assert version == OLDEST and rows["from recommend('c001')"] == rows["from neighbours(['a00'], 3)"] * 4 == 12
