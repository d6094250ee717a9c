"""The control group's file, and reading exports back with `score`, `lift` and rules.exclude_sent."""

import os
import shlex
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from exports.exported import read_customers, read_export
from shops import CUSTOMERS, collect_lists, fetch_column, run_cli, run_cli_json, write_csv

from hmrec.engine.cache import Cache
from hmrec.inputs.readers import recommendations
from hmrec.inputs.readers.reader import Reader
from hmrec.inputs.readers.sent_exports import select_export

FILES = {
    "long.csv.gz": "long.holdout.csv.gz",
    "wide.v2.csv --format wide": "wide.v2.holdout.csv",
    "submission.csv": "submission.holdout.csv",
    "lists.jsonl": "lists.holdout.jsonl",
    "lists.xlsx": "lists.holdout.xlsx",
    "lists.parquet": "lists.holdout.parquet",
}
TABLE = "site.sqlite --table lists"
PERIOD = "--cutoff 2024-03-04"


def find_held_out(result, **options):
    audience = result.audience("a00", holdout=0.3, **options)
    return set(fetch_column(audience.filter("is_holdout"), "customer_id"))


@pytest.mark.parametrize("target", FILES)
def test_control_group_goes_to_a_second_file(earlier_build, target, caplog):
    completed = run_cli(f"export {target} --holdout 30% --out {earlier_build.out}")
    assert FILES[target] in caplog.text
    held_out = find_held_out(earlier_build)
    assert read_customers(FILES[target]) == held_out
    assert read_customers(completed.stdout.strip()) == set(CUSTOMERS) - held_out
    for path, mark in ((completed.stdout.strip(), "false"), (FILES[target], "true")):
        assert {str(row["is_holdout"]).lower() for row in read_export(path)} == {mark}


def test_seed_draws_another_control_group(earlier_build):
    first, second = find_held_out(earlier_build), find_held_out(earlier_build, holdout_seed=1)
    assert 30 < len(first) < 66
    assert len(first & second) < 30
    earlier_build.export("mail.csv", holdout=0.3, holdout_seed=1)
    assert read_customers("mail.holdout.csv") == second


def test_audience_is_split_too(earlier_build, data, warm_cache):
    run_cli(f"audience a00 --holdout 30% --to audience.csv --out {earlier_build.out}")
    held_out = find_held_out(earlier_build)
    assert read_customers("audience.holdout.csv") == held_out
    assert read_customers("audience.csv") == set(CUSTOMERS) - held_out
    assert run_cli_json(f"lift audience.csv {data} {PERIOD}")["held_out"] == len(held_out)
    earlier_build.export("audience.csv", rows=earlier_build.audience("a00"))
    assert not Path("audience.holdout.csv").exists()


def test_table_keeps_its_marked_rows(earlier_build):
    earlier_build.export("site.sqlite", table="lists", holdout=0.3)
    with closing(sqlite3.connect("site.sqlite")) as connection:
        marks = dict(connection.execute("select customer_id, is_holdout from lists"))
    held_out = find_held_out(earlier_build)
    assert marks == {customer: customer in held_out for customer in CUSTOMERS}


def test_stream_cannot_take_a_control_group(earlier_build):
    os.mkfifo("pipe.csv")
    for target in ("-", "pipe.csv"):
        completed = run_cli(f"export {target} --holdout 30% --out {earlier_build.out}", status=2)
        assert "second file" in completed.stderr and not completed.stdout


def test_holdout_file_that_hmrec_did_not_write_stays(earlier_build):
    Path("mail.holdout.csv").write_text("mine")
    earlier_build.export("mail.csv")
    assert Path("mail.holdout.csv").read_text() == "mine"


def test_every_export_reads_back_with_its_control_group(earlier_build, tmp_path):
    earlier_build.export("site.sqlite", table="similar", lists="similar")
    for target in (*FILES, TABLE):
        run_cli(f"export {target} --holdout 30% --out {earlier_build.out}")
    single_file = [row.values() for name in ("long.csv.gz", "long.holdout.csv.gz") for row in read_export(name)]
    write_csv("single.csv", "customer_id,rank,article_id,name,score,source,is_holdout", single_file)  # as 0.2.0 wrote
    held_out = find_held_out(earlier_build)
    expected = [
        (customer, rank, article, customer in held_out)
        for customer, articles in collect_lists(earlier_build).items()
        for rank, article in enumerate(articles, 1)
    ]
    Path("cache").mkdir()
    reader = Reader(earlier_build.connection, Cache(tmp_path / "cache"))
    for name in (*(shlex.split(target)[0] for target in (*FILES, TABLE)), "single.csv", "lists.holdout.jsonl"):
        assert sorted(earlier_build.sql(select_export(name, reader, needs_articles=True).text).fetchall()) == expected


def test_score_counts_both_groups(earlier_build, data, warm_cache):
    earlier_build.export("plain.csv")
    earlier_build.export("mail.csv", holdout=0.3)
    scores = [
        run_cli_json(f"score {name} {data} {PERIOD}")["recipes"][name]["map"] for name in ("plain.csv", "mail.csv")
    ]
    assert scores[0] > 0 and scores[1] == pytest.approx(scores[0])


def test_ambiguous_campaigns_are_refused(earlier_build, data, warm_cache):
    for table in ("monday", "friday"):
        earlier_build.export("site.sqlite", table=table, holdout=0.3)
    assert "site.sqlite#friday" in run_cli(f"lift site.sqlite {data} {PERIOD}", status=2).stderr
    assert run_cli_json(f"lift site.sqlite#friday {data} {PERIOD}")["held_out"] == len(find_held_out(earlier_build))

    earlier_build.export("mail.csv", holdout=0.3)
    earlier_build.export("other.csv", holdout=0.3, holdout_seed=1)
    Path("other.holdout.csv").replace("mail.holdout.csv")
    assert "both mailed and held out" in run_cli(f"lift mail.csv {data} {PERIOD}", status=1).stderr
    assert "NAME.holdout.EXT" in run_cli(f"lift other.csv {data} {PERIOD}", status=1).stderr


def test_empty_export_scores_zero_and_has_no_lift(earlier_build, data, warm_cache):
    earlier_build.export("empty.jsonl", where="false", holdout=0.3)
    assert run_cli_json(f"score empty.jsonl {data} {PERIOD}")["recipes"]["empty.jsonl"]["map"] == 0
    assert "no control group" in run_cli(f"lift empty.jsonl {data} {PERIOD}", status=1).stderr


def test_exclude_sent_reads_every_export_once(earlier_build, shop, monkeypatch):
    targets = [*FILES, TABLE]
    for number, target in enumerate(targets):
        run_cli(
            f"export sent/{target} --where 'age % {len(targets)} = {number}' --holdout 30% --out {earlier_build.out}"
        )
        run_cli(f"export sent/empty/{target} --where false --out {earlier_build.out}")
    earlier_build.export("sent/audience.csv", rows=earlier_build.audience("a00"))
    earlier_build.export("sent/similar.csv", lists="similar")
    patterns = ["sent/empty", "sent/audience.csv", "sent/similar.csv"]
    patterns += [f"sent/{shlex.split(target)[0]}" for target in targets]

    before, after = collect_lists(earlier_build), collect_lists(shop.build(rules={"exclude_sent": patterns}))
    assert {len({*after[customer]} - {*before[customer]}) for customer in CUSTOMERS} == {12}
    monkeypatch.delattr(recommendations, "_select_lists")
    assert shop.build(rules={"exclude_sent": patterns}).run["unchanged"]


def test_lists_are_not_scored_on_the_week_that_they_were_made_from(shop, data):
    shop.build().export("sent.csv", holdout=0.3)
    assert "--cutoff" in run_cli(f"score sent.csv {data}", status=1).stderr
