"""Times, numbers and ids."""

import pytest
from staging import HEADER, format_as_csv

from hmrec.config import update_settings
from hmrec.errors import AuditError, DataError, UsageError
from hmrec.settings import Settings


def format_log(times=None, prices=None, quantities=None, delimiter=","):
    size = len(times or prices or quantities)
    columns = (times or ["2024-03-01"] * size, quantities or ["1"] * size, prices or ["1"] * size)
    return format_as_csv(
        [HEADER.split(","), *(("c", "a", *row) for row in zip(*columns, strict=True))], delimiter=delimiter
    )


def read_times(shop):
    return [row[2] for row in shop.parsed_purchases]


AFTERNOON = [
    *(
        "2024-03-14T13:05:00",
        "3/14/2024 1:05 p.m.",
        "2024-03-14 13:05",
        "2024/3/14 13:05",
        "2024-03-14 1:05:00 PM",
        "14.03.2024 13:05",
    ),
    *(
        "14/03/24 13:05",
        "14-03-2024, 13:05:00",
        "3/14/2024 1:05 pm",
        "3/14/24 1:05PM",
        "3/14/2024 1:05\u202fPM",
    ),
    *("14 Mar 2024 13:05", "14-MAR-24 13:05", "March 14, 2024 at 1:05 PM", "Thursday, 14th March 2024 13:05"),
    *("Thu Mar 14 13:05:00 2024", "Thu, 14 Mar 2024 13:05:00 GMT", "2024年3月14日 13:05", "20240314T130500"),
    *(
        "2024-03-14T13:05:00.000Z",
        "2024-03-14 13:05:00 -0500",
        "2024-03-14T13:05:00+09:00",
        "2024-03-14 13:05:00+01",
    ),
    *("2024-03-14 13:05:00 UTC", "1710421500", "1710421500.0", "1710421500000", "1710421500000000"),
    *("1710421500000000000", "638460183000000000", "20240314130500", "45365.54513888889", "45365,54513888889"),
]


@pytest.mark.parametrize("is_day_first", [True, False])
def test_time_formats(read, is_day_first):
    texts = [text for text in AFTERNOON if text.startswith("14") == is_day_first]
    assert dict(zip(texts, read_times(read(format_log(texts))), strict=True)) == dict.fromkeys(
        texts, "2024-03-14 13:05:00"
    )


def test_month_names(read):
    days = ["14 Sept 2024", "14 September 2024", "Sep. 14, 2024", "2024-Sep-14"]
    assert read_times(read(format_log(days))) == ["2024-09-14 00:00:00"] * 4


def test_month_names_in_other_languages(read):
    days = ["14. März 2024", "jeudi 14 mars 2024", "14 de marzo de 2024", "14-mrt-24", "14 marca 2024", "14 Mar 2024"]
    others = {"1 déc. 2024": "12-01", "martes, 2 ene 2024": "01-02", "3 de Outubro de 2024": "10-03"}
    assert [time[5:10] for time in read_times(read(format_log([*days, *others])))] == [*["03-14"] * 6, *others.values()]


@pytest.mark.parametrize(
    ("days", "read_as"),
    [
        (["03-05-24", "3/13/2024"], ["03-05", "03-13"]),
        (["05-03-2024", "13/3/2024"], ["03-05", "03-13"]),
        (
            ["2024-01-03", "2024-05-03", "2024-12-03", "13/03/2024", "14/03/2024", "20/03/2024"],
            ["03-01", "03-05", "03-12", "03-13", "03-14", "03-20"],
        ),
        (
            ["2024-03-01", "2024-03-05", "2024-03-12", "13/03/2024", "14/03/2024", "20/03/2024"],
            ["03-01", "03-05", "03-12", "03-13", "03-14", "03-20"],
        ),
    ],
    ids=["month first", "day first", "swapped", "two exports"],
)
def test_dates_that_a_spreadsheet_converted_in_part(read, days, read_as):
    assert [time[5:10] for time in read_times(read(format_log(days)))] == read_as


def test_time_formats_may_be_mixed(read):
    days = ["2024-03-02", "02.03.2024", "2.3.24", "14.03.2024", "3/2/2024", "3/14/2024", "20240302", "45353"]
    assert [time[5:10] for time in read_times(read(format_log(days)))] == [
        *["03-02"] * 3,
        "03-14",
        "03-02",
        "03-14",
        *["03-02"] * 2,
    ]


def test_one_late_date_decides_the_order_of_all_files(write, staged, directory):
    write(format_log(["01/02/2024"] * 3000), "a.csv")
    write(format_log(["01/13/2024"]), "b.csv")
    assert set(read_times(staged(directory))) == {"2024-01-02 00:00:00", "2024-01-13 00:00:00"}


@pytest.mark.parametrize(
    ("days", "words"),
    [
        (["01/01/2024", "01/02/2024"], "line 3, column 't_dat': '01/02/2024' could be .*month.*date_order"),
        (["05.03.2024", "3/13/2024"], "'05.03.2024' could be"),
        (["13/01/2024", "01/14/2024"], "'01/14/2024'.*'13/01/2024'.*date_order"),
        ([f"24/03/{day}" for day in range(10, 20)], "year/month/day.*date_order"),
    ],
)
def test_ambiguous_date_order(read, days, words):
    with pytest.raises(DataError, match=words):
        read(format_log(days))


@pytest.mark.parametrize(("order", "day"), [("dmy", "2003-02-01"), ("mdy", "2003-01-02"), ("ymd", "2001-02-03")])
def test_date_order_setting(read, order, day):
    assert read_times(read(format_log(["01/02/03"]), date_order=order)) == [f"{day} 00:00:00"]


def test_invalid_times(read):
    texts = ["2024-02-30", "0000-00-00 00:00:00", "infinity", "12", "31/31/2024", "Mar 2024", "10:30", "%Y{}"]
    assert read(format_log(["2024-03-01", *texts])).ledger == {"kept": 1, "unreadable_time": len(texts)}


def test_timezone_moves_only_times_that_name_an_instant(read):
    texts = ["2024-03-01 23:30:00 -0500", "2024-03-01T23:30:00Z", "1709335800", "2024-03-01 23:30:00"]
    assert read_times(read(format_log(texts))) == ["2024-03-01 23:30:00"] * 4
    assert read_times(read(format_log(texts), timezone="Europe/Stockholm")) == [
        *("2024-03-02 05:30:00", "2024-03-02 00:30:00", "2024-03-02 00:30:00", "2024-03-01 23:30:00")
    ]


def test_date_and_time_in_two_columns(read):
    assert read_times(read("Customer,SKU,Date,Time\nc,a,14/03/2024,9:05\n")) == ["2024-03-14 09:05:00"]


@pytest.mark.parametrize(
    "prices",
    [
        {
            "1,234.50": 1234.5,
            "$12": 12,
            "1,234": 1234,
            "1.234": 1.234,
            "1e2": 100,
            "USD 3.5": 3.5,
            "$.5": 0.5,
        },
        {"1.234,50 €": 1234.5, "1 234,5": 1234.5, "1,234": 1.234, "1.234": 1234, "12,-": 12, "7 kr": 7},
        {
            "(2.5)": -2.5,
            "2.5-": -2.5,
            "−2.5": -2.5,
            "-$2.5": -2.5,
            "1'200.5": 1200.5,
            "１２.５": 12.5,
            "Rs. 5": 5,
        },
        {"12.5": 12.5, "12,5": 12.5},
        dict.fromkeys(["n/a", "NaN", "inf", "#DIV/0!", "1.2k", "2 for 5", "1.2.3", ""]),
    ],
)
def test_price_formats(read, prices):
    shop = read(format_log(prices=list(prices), delimiter=";"))
    assert shop.fetch_column("log_lines", "round((quantity * price)::double, 3)") == list(prices.values())


@pytest.mark.parametrize("column", ["price", "net_sales"])
def test_negative_amount_is_a_return(read, column):
    shop = read(f"customer,sku,date,{column}\nc,a,2024-03-01,2.5\nc,a,2024-03-02,-2.5")
    assert shop.fetch_table("log_lines", "reason, quantity, price") == [(None, 1, 2.5), ("returns", -1, 2.5)]


def test_unreadable_price_is_reported(read):
    assert "line 3: 'free'" in read(format_log(prices=["1", "free", ""])).fetch_problems("prices")


def test_ambiguous_decimal_mark(read):
    with pytest.raises(DataError, match=r"line 2, column 'price': '1.234' could be 1234 .*decimal_mark"):
        read(format_log(prices=["1.234"], delimiter=";"))
    assert read(format_log(prices=["1.234"], delimiter=";"), decimal_mark=",").parsed_purchases[0][4] == 1234
    assert read(format_log(prices=["1.234"])).parsed_purchases[0][4] == 1.234
    assert read(format_log(prices=["2.50"], quantities=["1,000"])).parsed_purchases[0][3] == 1000


def test_returns_and_guests(read):
    rows = ["7,a,2024-03-01,0.5,1", "7,a,2024-03-01,0,1", ",a,2024-03-01,-1,1", "7,a,2024-03-01,,1"]
    guests = [f"{word},a,2024-03-01,1,1" for word in ("", " ", "NULL", "nan")]
    shop = read("\n".join([HEADER, *rows, *guests]))
    assert shop.ledger == {"kept": 2, "guests": 4, "returns": 2}
    assert [(row[0], row[3]) for row in shop.parsed_purchases] == [("7", 0.5), ("7", 1), *[(None, 1)] * 4]


@pytest.mark.parametrize(
    ("account", "rows", "guests"),
    [("0", 30, 30), ("-1", 30, 30), ("Walk-in", 15, 15), ("Cliente general", 15, 15), ("0", 9, 0), ("99", 30, 0)],
)
def test_account_for_guests(read, account, rows, guests):
    customers = [*"123456789" * 3, *[account] * rows]
    shop = read(HEADER + "".join(f"\n{customer},a,2024-03-01,1,1" for customer in customers))
    assert shop.ledger.get("guests", 0) == guests
    assert any(repr(account) in notice for notice in shop.input_spec.notices) == bool(guests)


def test_addresses_that_differ_in_case_are_one_customer(write, staged, directory):
    write(HEADER + "".join(f"\n{identifier},a,2024-03-01,1,1" for identifier in ["Ann@X.se", "ann@x.se", "Bo", "bo"]))
    write("customer_id,age\nANN@x.se,30\n", "customers.csv")
    shop = staged(directory)
    assert [row[0] for row in shop.purchases] == ["ann@x.se", "ann@x.se", "Bo", "bo"]
    assert (shop.fetch_table("customer_details", "customer, age"), shop.fetch_problems("ids")) == ([(0, 30)], "")


def test_ids_are_preserved_verbatim(read):
    ids = ["1.10", "1.1", "12e3", "12000", "007", "7", "7.0", "12345678901234567891", "a b", "A B", "true"]
    shop = read(HEADER + "".join(f"\n{identifier},{identifier},2024-03-01,1,1" for identifier in ids))
    assert shop.fetch_column("article_codes", "article_id") == shop.fetch_column("customer_codes", "customer_id") == ids


def test_ids_that_a_spreadsheet_rounded_are_refused(read):
    with pytest.raises(AuditError, match=r"'article_id' look like 1.23457E\+12"):
        read(f"{HEADER}\nc,1.23457E+12,2024-03-01,1,1").run.read_log()


MARCH = [f"2024-03-{day:02}" for day in range(1, 21)]


@pytest.mark.parametrize(
    ("days", "span", "stray"),
    [
        ([*MARCH, "2204-03-01"], ("2024-03-01", "2024-03-20"), True),
        (["1970-01-01", *MARCH * 50, "2024-08-01", "2025-03-01"], ("2024-03-01", "2024-03-20"), True),
        ([*MARCH * 10, "2024-04-17"], ("2024-03-01", "2024-03-20"), True),
        ([*MARCH * 10, *["2099-12-31"] * 20], ("2024-03-01", "2024-03-20"), True),
        ([*MARCH * 10, "2024-03-24"], ("2024-03-01", "2024-03-24"), False),
        ([*MARCH * 200, *["2024-06-01"] * 150], ("2024-03-01", "2024-06-01"), False),
        ([*MARCH, "2024-06-01"], ("2024-03-01", "2024-06-01"), False),
        (["2020-01-01", "2024-03-01"], ("2020-01-01", "2024-03-01"), False),
    ],
    ids=[
        "wrong century",
        "both ends",
        "weeks ahead",
        "stand-in date",
        "long weekend",
        "reopened",
        "quiet shop",
        "two rows",
    ],
)
def test_stray_dates_stay_but_do_not_stretch_the_span(read, days, span, stray):
    shop = read(format_log(days))
    assert shop.fetch_table("log_span", "first_day::varchar, last_day::varchar") == [span]
    assert shop.ledger == {"kept": len(days)}
    assert (days[-1] in shop.fetch_problems("stray_dates")) == stray


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"columns": {"custmer": ("a",)}}, "Did you mean 'customer'"),
        ({"columns": {"price": ("a", "b")}}, "one column"),
        ({"sample": 0}, "sample"),
        ({"timezone": "Mars/Olympus"}, "timezone"),
        ({"encoding": "klingon"}, "encoding"),
        ({"encoding": "base64"}, "encoding"),
    ],
)
def test_invalid_input_settings(settings, words):
    with pytest.raises(UsageError, match=words):
        update_settings(Settings(), settings)
