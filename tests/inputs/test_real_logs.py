"""Published logs, in the directory that HMREC_DATA names."""

import os
from pathlib import Path

import pytest

LOGS = {
    "online_retail": (
        {"kept": 396_281, "guests": 132_571, "returns": 10_095, "fees": 2_962},
        {"name": ("Description",)},
    ),
    "complete_journey": (
        {"kept": 1_460_438, "returns": 8_869},
        {"category": ("product_type", "product_category", "department"), "age": ("age",)},
    ),
    "amazon_beauty": ({"kept": 198_502}, {"name": ("title",)}),
    "hm_week": (
        {"kept": 240_311},
        {"category": ("product_type_name", "department_name", "section_name"), "product": ("product_code",)},
    ),
}


@pytest.mark.parametrize("name", LOGS)
def test_real_log_needs_no_option(staged, name):
    if "HMREC_DATA" not in os.environ or not (directory := Path(os.environ["HMREC_DATA"], name)).is_dir():
        pytest.skip(f"HMREC_DATA does not name a directory with {name}/")
    ledger, columns = LOGS[name]
    shop = staged(directory).run_audit()
    assert shop.ledger == ledger
    assert columns.items() <= shop.input_spec.columns.items()
    assert shop.fetch_problems("matches") == ""


def test_tianchi_has_no_header_and_few_purchases(staged, real_logs):
    shop = staged(real_logs / "tianchi", columns={"customer": "1", "article": "2", "time": "5"})
    assert shop.ledger == {"kept": 1_750, "other_events": 82_726}
