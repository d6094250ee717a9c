"""Quotes, spaces, braces and other scripts stay text, and what is past a limit is refused."""

from datetime import timedelta
from pathlib import Path

import pytest
from cases import mark_slow_after
from end_to_end.processes import read_consistent_build
from shops import CUTOFF, Row, build_lists, create_project, generate_log, run_hmrec, write_csv, write_log, write_model

import hmrec

SPECIAL_TEXT = """it's "{{ 1 + 1 }}" {% if %} {x} -- 100%; $1 Å店"""


@pytest.mark.parametrize("name", mark_slow_after(2, [SPECIAL_TEXT, "[a] *", "day=1", "s3:", "a.csv.gz"]))
def test_special_characters_in_input_and_output_paths(name):
    write_log([Row("x", "a", 1), Row("y", "b", 2)], Path(name, "log.csv"))
    write_log([Row("decoy", "a", 1)], "a b/log.csv")  # what "[a] *" would match as a pattern
    out = Path(name, name)
    assert build_lists(Path(name, "log.csv"), out, k=2) == {"x": ["a", "b"], "y": ["b", "a"]}
    assert len(read_consistent_build(out)) == 4


@pytest.mark.parametrize("out", ["what?", "back\\slash", "two\nlines", "\udcff"], ids=ascii)
def test_out_that_duckdb_cannot_use_is_refused(out):
    write_log(generate_log())
    with pytest.raises(hmrec.HmrecError, match="cannot keep a database under a path with"):
        build_lists(out=out)
    assert [path.name for path in Path().iterdir()] == ["log.csv"]


def test_special_characters_in_headers_and_ids():
    log = generate_log()
    write_log(log)
    header = [f"{role} {SPECIAL_TEXT}" for role in ("who", "what", "when")]
    rows = [(SPECIAL_TEXT + row.customer, SPECIAL_TEXT + row.article, CUTOFF - timedelta(row.age)) for row in log]
    write_csv("special.csv", header, rows)

    lists = build_lists(
        "special.csv", "special", columns=dict(zip(("customer", "article", "time"), header, strict=True))
    )

    assert lists == {
        SPECIAL_TEXT + customer: [SPECIAL_TEXT + article for article in ids] for customer, ids in build_lists().items()
    }
    with hmrec.Result("special") as result:
        assert [row[0] for row in result.recommend(SPECIAL_TEXT + "c0").select("article_id").fetchall()] == lists[
            SPECIAL_TEXT + "c0"
        ]
        with pytest.raises(hmrec.HmrecError, match="has a space"):
            result.export("kaggle.csv", "kaggle")
    assert not Path("kaggle.csv").exists()


def test_special_characters_in_settings():
    write_log([Row("x", "a", 1), Row("x", SPECIAL_TEXT, 9), Row("x", "{{ k }}", 9), Row("x", "denied", 1)])
    write_csv(f"{SPECIAL_TEXT}.csv", ["article_id"], [("denied",)])
    write_model(
        "recipes/chosen.sql",
        "select customer, article, 1 as score\n"
        "from {{ ref('customers') }} cross join {{ ref('article_rules') }}\n"
        "where article_id = {{ vars.id }}",
    )
    settings = [
        f"vars.id={SPECIAL_TEXT}",
        f"rules.deny={SPECIAL_TEXT}.csv",
        "rules.where=article_id <> '{{ k }}' -- or {% raw %}",
    ]
    completed = run_hmrec("build", "log.csv", "--recipe", "chosen", *(f"--set={setting}" for setting in settings))
    assert completed.returncode == 0, completed.stderr
    with hmrec.Result("build") as result:
        assert result.recommend("x").select("article_id").fetchall() == [(SPECIAL_TEXT,), ("a",)]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"k": 1001}, "from 1 to 1,000"),
        ({"k": 0}, "from 1 to 1,000"),
        ({"shards": 2001}, "from 1 to 2,000"),
        ({"memory_limit": "499MB"}, "at least 500MB"),
        ({"itemcf": {"dimensions": 10**6}}, "from 1 to 10,000"),
    ],
)
def test_setting_past_its_limit_is_refused_before_any_work(settings, message):
    write_log(generate_log())
    with pytest.raises(hmrec.HmrecError, match=message) as refusal:
        create_project().build(**settings)
    assert refusal.value.exit_status == 2
    assert not Path("build").exists()


@pytest.mark.parametrize(
    ("extra", "cells", "message"),
    [([f"c{index}" for index in range(998)], ["1"] * 998, "limit is 1,000"), (["c"], ["x" * 10**6], "1,000,000")],
    ids=["columns", "line"],
)
def test_file_past_a_limit_is_refused(extra, cells, message):
    write_csv("log.csv", ["customer_id", "article_id", "t_dat", *extra], [("x", "a", CUTOFF, *cells)])
    with pytest.raises(hmrec.HmrecError, match=message):
        build_lists()


def test_max_k_with_min_memory_limit():
    write_log([Row(f"c{index % 50}", f"a{index % 1100}", 1 + index % 40) for index in range(5000)])
    lists = build_lists(recipe="itemcf", k=1000, memory_limit="500MB", itemcf={"min_count": 1})
    assert {len(set(articles)) for articles in lists.values()} == {1000}


@pytest.mark.parametrize("cutoff", ["0001-01-01", "9999-12-31"])
def test_cut_off_at_the_end_of_the_calendar(cutoff):
    write_log(generate_log())
    with pytest.raises(hmrec.HmrecError):
        create_project().evaluate("popular", cutoff=cutoff, weeks=2)
