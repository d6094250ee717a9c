"""The stored log: one cached partition for each file, and hashes in place of customer ids."""

import pytest
from staging import HEADER, StagedInput

from hmrec.config import update_settings
from hmrec.errors import AuditError
from hmrec.inputs.readers import file_groups
from hmrec.pipeline.run import Listener, start_run
from hmrec.settings import Settings

WEEKS = {
    "week2.csv": f"{HEADER}\nc1,a,2024-03-08,1,1\nc2,b,2024-03-09,1,1\n",
    "week3.csv": f"{HEADER}\nc2,b,2024-03-09,1,1\nc3,a,2024-03-15,many,1\nc1,d,2024-03-16,1,1\n",
    "week1.csv": f"{HEADER}\nc4,d,2024-03-01,1,1\n",
}


@pytest.fixture
def one_partition_per_file(monkeypatch):
    monkeypatch.setitem(file_groups.PARTITION_BYTES, "text", 1)


def read_results(shop):
    return [
        shop.fetch_table(name) for name in ("purchases", "customer_codes", "article_codes", "rejected_lines", "ledger")
    ]


def test_purchases_in_chunks_are_the_same_as_in_one(write, directory, staged, tmp_path):
    for name, text in WEEKS.items():
        write(text, name)
    (models := tmp_path / "models").mkdir()
    bounds = "select unnest(['2024-03-16', '2024-03-02', '2024-03-09'])::timestamp as time"
    (models / "purchase_chunks.sql").write_text(f"-- overrides: 0.3.0\n{bounds}")
    shop = staged(directory, models=str(models))
    assert read_results(shop) == read_results(staged(directory))
    assert sorted(node["rows"] for node in shop.run.runner.log if node["name"] == "purchases") == [1, 1, 1, 1]


def test_partitions_give_the_same_results_as_one_query(write, directory, staged, monkeypatch):
    for name, text in WEEKS.items():
        write(text, name)
    expected = read_results(staged(directory))
    monkeypatch.setitem(file_groups.PARTITION_BYTES, "text", 1)
    shop = staged(directory)
    assert read_results(shop) == expected
    assert len(shop.graph.scope.variables["partitions"]) == 3
    assert shop.fetch_table("rejected_lines", "line, reason, value") == [
        (2, "repeated_rows", "2024-03-09 00:00:00 | c2 | b"),
        (3, "unreadable_quantity", "many"),
    ]


def test_only_a_new_file_is_parsed_wherever_its_name_sorts(write, directory, tmp_path, one_partition_per_file):
    settings = update_settings(Settings(), {"source": [directory], "recipe": "popular"})
    for name, text in WEEKS.items():
        write(text, name)
        with start_run(settings, {}, Listener(), tmp_path / "build") as run:
            StagedInput(run).fetch_table("purchases")
            executed = [node for node in run.runner.log if node["status"] == "ran"]
        assert [node["rows"] for node in executed if node["name"] == "hashed_lines"] == [text.count("\n") - 1]
        assert [node["name"] for node in executed].count("log_customer_ids") == 1


def test_user_model_sees_the_whole_log_once(write, directory, staged, tmp_path, one_partition_per_file):
    write(WEEKS["week1.csv"], "week1.csv")
    write(WEEKS["week2.csv"], "week2.csv")
    (models := tmp_path / "sql").mkdir()
    (models / "raw_log.sql").write_text("-- kind: view\nfrom ({{ input.log }}) limit 1")
    assert staged(directory, models=str(models)).ledger == {"kept": 1}


def test_ids_that_differ_in_their_8th_and_16th_bytes_stay_distinct(read):
    ids = [f"user{first:04}-0000{second:03}" for first in range(40) for second in range(100)]
    shop = read("\n".join([HEADER, *(f"{customer_id},a,2024-03-01,1,1" for customer_id in ids)]))
    assert [purchase[0] for purchase in shop.purchases] == ids


def test_hash_collision_stops_the_build_and_its_advice_works(write, staged, tmp_path):
    path = write(WEEKS["week2.csv"])
    (macros := tmp_path / "sql" / "macros").mkdir(parents=True)
    (macros / "id_hash.sql").write_text("create macro id_hash(id) as strlen(id)")
    with pytest.raises(AuditError, match="'c1' and 'c2' have the same hash") as failure:
        staged(path, models=str(macros.parent)).run.read_log()
    (macros / "id_hash.sql").write_text(str(failure.value).partition("id_hash.sql: ")[2])
    shop = staged(path, models=str(macros.parent))
    shop.run.read_log()
    assert [purchase[0] for purchase in shop.purchases] == ["c1", "c2"]


def test_purchases_are_stored_by_period_and_customer(read):
    rows = ["c1,a,2023-01-01", "c2,a,2023-06-01", "c1,a,2023-07-01", "c2,a,2024-03-01", "c1,a,2024-03-02"]
    shop = read("\n".join(["customer,sku,date", *rows]))
    assert shop.run_query("select line from purchases", "purchases") == [(1,), (3,), (2,), (5,), (4,)]
