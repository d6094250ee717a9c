from datetime import date
from pathlib import Path

import pytest
from shops import LOG, collect_lists, run_cli, write_orders

import hmrec

LAST_WEEK = date(2024, 3, 4)
BUILD = "build logs --recipe repurchase"


@pytest.fixture
def before():
    write_orders("logs/old.csv", [row for row in LOG if row[2] < LAST_WEEK])
    assert "Since the last build" not in run_cli(BUILD).stdout
    return hmrec.Result()


def test_build_reports_changes_after_a_new_week(before):
    assert "nothing has changed" in run_cli(BUILD).stdout
    write_orders("logs/week.csv", [row for row in LOG if row[2] >= LAST_WEEK])
    printed = run_cli(BUILD).stdout
    after = hmrec.Result()
    old, new = collect_lists(before), collect_lists(after)
    churn = sum(len(set(new[customer]) - set(old[customer])) for customer in old) / (12 * len(old))
    refilled = [
        len(result.recommendations.filter("source = 'refill'")) / len(result.recommendations)
        for result in (before, after)
    ]
    assert len(new) > len(old)
    assert (
        f"{len(new) - len(old)} customers added, 0 dropped; list churn {churn:.1%}; "
        f"refilled slots {refilled[0]:.1%} -> {refilled[1]:.1%}"
    ) in printed


def test_failed_audit_keeps_last_weeks_files(before):
    published = Path("build/recommendations.parquet").read_bytes()
    assert "no article is eligible" in run_cli(f"{BUILD} --set rules.where=false", status=1).stderr
    Path("stock.csv").write_text("article_id\n")
    assert "stock.csv has no ids" in run_cli(f"{BUILD} --set rules.allow=stock.csv", status=1).stderr
    write_orders("logs/old.csv", [])
    run_cli(BUILD, status=1)
    write_orders("logs/old.csv", LOG[:500])
    assert "the log has 500 purchases" in run_cli(BUILD, status=1).stderr
    assert Path("build/recommendations.parquet").read_bytes() == published

    run_cli(f"{BUILD} --set audits.max_shrink=1")
    assert hmrec.Result().run["ledger"]["kept"] == 500


def test_log_that_ends_earlier_or_has_stopped_growing_is_refused(before):
    assert "audits.max_age_days allows 30" in run_cli(f"{BUILD} --set audits.max_age_days=30", status=1).stderr
    write_orders("logs/old.csv", [row for row in LOG if row[2] < date(2024, 3, 2)])
    assert "ends on 2024-03-01, and ended on 2024-03-03" in run_cli(BUILD, status=1).stderr
