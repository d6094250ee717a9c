"""Equal rows in several files: repeats of one purchase, or distinct purchases."""

import pytest

HEADER = "order_id,customer,sku,date,status"


@pytest.mark.parametrize("order", ["", "7"])
def test_guests_of_two_stores_are_not_repeats(write, staged, directory, order):
    for store in ("north", "south"):
        guests = "".join(f"\n{order},,{sku},2024-03-01," for sku in "abc")
        write(f"{HEADER}\n,{store},a,2024-03-01,{guests}", f"{store}.csv")
    assert staged(directory).ledger == {"kept": 2, "guests": 6}


def test_guests_repeat_only_between_exports_that_overlap(write, staged, directory):
    for name, customer in {"north_1": "ann", "north_2": "ann", "south": "bo"}.items():
        write(f"{HEADER}\n,{customer},a,2024-03-01,\n,,b,2024-03-01,", f"{name}.csv")
    assert staged(directory).ledger == {"kept": 2, "guests": 2, "repeated_rows": 2}


def test_overlap_of_an_hour_is_found(write, staged, directory):
    for name, hours in {"1.csv": range(10), "2.csv": range(9, 20)}.items():
        write(HEADER + "".join(f"\n,c,a,2024-03-01 {hour:02}:00," for hour in hours), name)
    assert staged(directory).ledger == {"kept": 20, "repeated_rows": 1}


@pytest.mark.parametrize("has_orders", [False, True])
def test_order_that_failed_and_was_then_paid_counts(write, staged, directory, has_orders):
    for name, status in {"orders_1.csv": "failed", "orders_2.csv": "completed"}.items():
        text = f"{HEADER}\n7,c,a,2024-03-01,{status}"
        write(text.replace("sku", "note") if has_orders else text, name)
    if has_orders:
        write("order_id,sku\n7,a", "lines.csv")
    assert staged(directory).ledger.get("kept") == 1


@pytest.mark.parametrize(
    ("names", "kept_count"),
    [
        (("data_0_0_0.csv", "data_0_1_0.csv"), 2),
        (("sales-000000000000.csv", "sales-000000000001.csv"), 2),
        (("0000_part_00.csv", "0001_part_00.csv"), 2),
        (("monday_0_0_0.csv", "tuesday_0_0_0.csv"), 1),
        (("sales_2024_03_01.csv", "sales_2024_03_02.csv"), 1),
        (("sales_1_3_24.csv", "sales_2_3_24.csv"), 1),
    ],
)
def test_numbered_parts_of_one_table_keep_equal_rows(write, staged, directory, names, kept_count):
    for name in names:
        write(f"{HEADER}\n7,c,a,2024-03-01,", name)
    assert staged(directory).ledger["kept"] == kept_count


@pytest.mark.parametrize("has_store_column", [False, True])
def test_equal_receipt_numbers_of_two_stores_are_two_baskets(write, staged, directory, has_store_column):
    rows = {
        store: "".join(f"\n7,,{sku},2024-03-01,{store}" for sku in skus) for store, skus in (("N", "ab"), ("S", "cd"))
    }
    if has_store_column:
        write("receipt_no,customer,sku,date,store" + "".join(rows.values()))
    else:
        for store, text in rows.items():
            write(f"receipt_no,customer,sku,date,note{text}", f"{store}.csv")
    baskets = staged(directory).run_query(
        "select list(article order by article) from basket_lines group by basket", "basket_lines"
    )
    assert sorted(baskets) == [([0, 1],), ([2, 3],)]
