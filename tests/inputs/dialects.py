"""A random log, and the random ways in which people might save it."""

import csv
import datetime as dt
import gzip
import json
from collections import Counter

import pyarrow as pa
import pyarrow.parquet as pq
import xlsxwriter
from staging import HEADER, format_as_csv

NAMES = [
    ["customer_id", "Customer No", "USER_ID", "Email"],
    ["article_id", "SKU", "Product Code", "itemId"],
    ["t_dat", "Order Date", "created_at", "Timestamp"],
    ["quantity", "Qty", "Units"],
    ["price", "Unit Price", "Price (EUR)"],
]
CUSTOMERS = ["c{}", "{:05}", "1234567890123456789{}", "user{}@example.com"]
ARTICLES = ["{:04}", "1.{}0", "Blusé {}", 'Tee "{}", blue', "{}e3", "A;{}|B", "it's {{{}}}"]
TIMES = [
    *(
        "%Y-%m-%d %H:%M:%S",
        "%Y-%m-%dT%H:%M:%S.000Z",
        "%Y-%m-%d %H:%M:%S -0500",
        "%Y/%m/%d %H:%M",
        "%d.%m.%Y %H:%M",
    ),
    *("%m/%d/%y %I:%M %p", "%d-%b-%Y %H:%M", "%B %d, %Y %I:%M%p", "seconds", "milliseconds"),
]
PRICES = ["{:.2f}", "{:,.2f}", "${:,.2f}", "{:.2f} €", "{:.4f}"]


def generate_random_log(random):
    """Return rows of (customer, article, time, quantity, price), and their expected ledger."""
    customer, article = random.choice(CUSTOMERS), random.choice(ARTICLES)
    rows = [
        (
            customer.format(random.randrange(1, 9)) if random.random() < 0.9 else "",
            article.format(random.randrange(1, 20)),
            dt.datetime(2024, 3, 1) + dt.timedelta(minutes=90 * random.randrange(400)),
            random.choice([1, 1, 1, 2, 3, 0, -1]),
            random.choice([0.5, 12.25, 99, 1250.75]),
        )
        for _ in range(random.randrange(60, 150))
    ]
    return rows, Counter("returns" if row[3] <= 0 else "kept" if row[0] else "guests" for row in rows)


def save_cleanly(rows, directory):
    directory.mkdir()
    (directory / "orders.csv").write_text(format_as_csv([HEADER.split(","), *rows]), encoding="utf-8")
    return directory


def save_randomly(rows, directory, random):
    """Write one to three files in random formats, and return the added rows that are not purchases."""
    directory.mkdir()
    cuts = [0, *sorted(random.sample(range(1, len(rows)), random.randrange(3))), len(rows)]
    time, added = random.choice(TIMES), 0
    for position in range(len(cuts) - 1):
        order = random.sample(range(6), 6)
        header = [*(random.choice(names) for names in NAMES), "Remarks"]
        save = random.choice(
            [_write_text, _write_text, _write_text, _write_text, _write_json_lines, _write_parquet, _write_workbook]
        )
        part = [
            (*row, random.choice(["", "gift", 'a 5" box, please'])) for row in rows[cuts[position] : cuts[position + 1]]
        ]
        added += save(
            directory / f"orders_{position}",
            header,
            part,
            lambda row, order=order: [row[index] for index in order],
            time,
            random,
        )
    return added


def _format_value(moment, time):
    seconds = int(moment.replace(tzinfo=dt.UTC).timestamp())
    return {"seconds": str(seconds), "milliseconds": f"{seconds}000"}.get(time) or moment.strftime(time)


def _write_text(stem, header, rows, shuffled, time, random):
    price, pad = random.choice(PRICES), random.choice(["{}", "{}", " {}", "{} "])
    marks = random.choice([{}, str.maketrans(".,", ",.")])
    body = [
        [
            pad.format(cell)
            for cell in (
                *row[:2],
                _format_value(row[2], time),
                row[3],
                price.format(row[4]).translate(marks),
                row[5],
            )
        ]
        for row in rows
    ]
    if random.random() < 0.2:
        random.choice(body)[5] = "ring twice,\nplease"
    extras = random.sample([[""] * 6, ["Total", "", "", "12", "", ""], header], random.randrange(3))
    for extra in extras:
        body.insert(random.randrange(len(body) + 1), extra)
    title = random.choice([[], [], [["Orders, March"]], [["Export", "", ""], []]])
    text = format_as_csv(
        [*title, *map(shuffled, [header, *body]), *[[]] * random.randrange(2)],
        delimiter=random.choice(",;\t|"),
        lineterminator=random.choice(["\n", "\r\n"]),
        quoting=random.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    )
    content = text.encode(random.choice(["utf-8", "utf-8", "utf-8-sig", "cp1252", "utf-16"]))
    if random.random() < 0.2:
        stem.with_suffix(".csv.gz").write_bytes(gzip.compress(content))
    else:
        stem.with_suffix(".csv").write_bytes(content)
    return len(extras)


def _write_json_lines(stem, header, rows, shuffled, time, random):
    formatted = [(row[0] or None, row[1], _format_value(row[2], time), *row[3:]) for row in rows]
    lines = [json.dumps(dict(shuffled(list(zip(header, row, strict=True))))) for row in formatted]
    stem.with_suffix(".jsonl").write_text("\n".join(lines))
    return 0


def _write_parquet(stem, header, rows, shuffled, time, random):
    columns = [list(column) for column in zip(*rows, strict=True)]
    pq.write_table(pa.table(shuffled(columns), shuffled(header)), stem.with_suffix(".parquet"))
    return 0


def _write_workbook(stem, header, rows, shuffled, time, random):
    with xlsxwriter.Workbook(stem.with_suffix(".xlsx"), {"default_date_format": "dd/mm/yy hh:mm"}) as book:
        sheet = book.add_worksheet()
        for position, row in enumerate([header, *rows], random.randrange(3)):
            sheet.write_row(position, 0, shuffled(row))
    return 0
