"""The readers: validation while parsing, files that change, directories, typed columns and id spellings."""

import gzip
import random
from datetime import UTC, datetime

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter
from staging import HEADER

from hmrec.errors import DataError
from hmrec.inputs.readers import csv_scan, delimited, monitor
from hmrec.inputs.readers.id_lists import read_ids

ROW = b"c,a,2024-03-01,1,1\n"
LOG = f"{HEADER}\nc,a,2024-03-01,1,1\n"


@pytest.fixture
def sampled(monkeypatch):
    """Open a file of over 1,000 bytes from its first and last 200 bytes."""
    monkeypatch.setattr(delimited, "LARGE_BYTES", 1000)
    monkeypatch.setattr(csv_scan, "SAMPLE_BLOCKS", 2)
    monkeypatch.setattr(csv_scan, "SAMPLE_BLOCK_BYTES", 200)


def read_results(shop):
    shop.run.read_log()
    return shop.purchases, shop.fetch_table("rejected_lines", "line, reason"), shop.run.notices


@pytest.mark.parametrize(
    "middle",
    [
        b"c,Blus\xe9,2024-03-02,1,1\n",
        b'c,"two\nlines",2024-03-02,1,1\nc,,2024-03-02,1,1\n',
        b"\nc,,2024-03-02,1,1\n",
        b"c,b,2024-03-02,1,1\r\n",
        b"c,b,2024-03-02,1,1,x,y,z\n",
        b" c ,b ,2024-03-02,1,1\n",
        b'c,="007",2024-03-02,1,1\n',
        b"\0\0c,b,2024-03-02,1,1\n",
        b"c,b,14.03.2024,1,1\n",
    ],
)
def test_irregularity_outside_the_sample_gives_the_same_result_as_a_full_scan(write, staged, request, middle):
    path = write(f"{HEADER}\n".encode() + ROW * 500 + middle + ROW * 150)
    expected = read_results(staged(path))
    request.getfixturevalue("sampled")
    shop = staged(path)
    assert shop.run.monitor.has_unvalidated_files
    assert read_results(shop) == expected


def test_regular_file_is_not_scanned(read, sampled, monkeypatch):
    monkeypatch.delattr(monitor, "scan_file")
    monkeypatch.delattr(delimited, "read_blocks")
    monkeypatch.delattr(csv_scan, "read_blocks")
    assert len(read_results(read(f"{HEADER}\n".encode() + ROW * 300))[0]) == 300


def test_unclosed_quote_outside_the_sample_is_refused_with_its_line(read, sampled):
    with pytest.raises(DataError, match="line 152: a quote is opened"):
        read(f"{HEADER}\n".encode() + ROW * 150 + b'c,"a,2024-03-01,1,1\n' + ROW * 150).run.read_log()


@pytest.mark.parametrize(
    ("blocks", "is_padded"),
    [
        ([b"\xef\xbb\xbfa,b\n", b'"c,""d""",e\n', b"f g,h"], False),
        ([b"a,b\r\n", b"c,d\r\n\r\n", b"\r\n"], False),
        ([b"a,b\n", b" c,d\n"], True),
        ([b"a,b \n"], True),
        ([b'a," b"\n'], True),
        ([b"a,\tb\n"], True),
        ([b"a,b\xc2\xa0\n"], True),
        ([b"a,b\n\n", b"c,d\n"], None),
        ([b"a,b\n", b"\nc,d\n"], None),
        ([b"a,b\n\nc,d\n"], None),
        ([b"a,b\n", b"c,d\r\ne,f\r\n"], None),
        ([b"a,b\r\nc,d\ne,f\r\n"], None),
        ([b"a,b\rc,d\r"], None),
        ([b"a,b", b"c\n"], None),
        ([b'a,"b"c\n'], None),
        ([b'a,b"c"\n'], None),
        ([b'a,"b\nc"\n'], None),
        ([b'a;"b"\n'], None),
        ([b"a,\xe9\n"], None),
        ([b"a,\0\n"], None),
        ([b"a,b\n", b"\xef\xbb\xbfa,b\n"], None),
    ],
)
def test_scan_blocks(blocks, is_padded):
    scan = csv_scan.scan_blocks(blocks, ",", len(blocks))
    assert (scan and scan.is_padded) is is_padded


def test_sampled_blocks_are_distinct_whole_lines_from_the_first_to_the_last(tmp_path):
    generator = random.Random(0)
    lines = [f"{index},{'x' * generator.randrange(200)}\n".encode() for index in range(40_000)]
    (path := tmp_path / "log.csv").write_bytes(b"".join(lines))
    sample = b"".join(csv_scan.sample_blocks(path)).splitlines(keepends=True)
    assert (sample[0], sample[-1]) == (lines[0], lines[-1])
    assert len(set(sample) & set(lines)) == len(sample) < len(lines) / 2


def test_log_that_is_replaced_before_it_is_parsed_is_refused(write, read):
    shop = read(LOG)
    write(LOG.replace("c,a", "d,b"))
    with pytest.raises(DataError, match=r"orders\.csv changed while it was being read"):
        shop.run.read_log()


def test_log_that_is_replaced_after_it_is_parsed_is_not_read_again(write, read):
    shop = read(LOG)
    shop.run.read_log()
    write(LOG.replace("c,a", "d,b"))
    assert [purchase[:2] for purchase in shop.purchases] == [("c", "a")]


@pytest.mark.parametrize(
    ("metadata", "format_name"),
    [
        ("_delta_log/0.json", "Delta Lake"),
        (".hoodie/hoodie.properties", "Hudi"),
        ("metadata/v1.metadata.json", "Iceberg"),
    ],
)
def test_table_format_with_deleted_files_is_refused(write, directory, staged, metadata, format_name):
    write("{}", f"sales/{metadata}")
    part = write("", "sales/data/part-0.parquet")
    pq.write_table(pa.table({"customer": ["c"], "sku": ["a"], "date": ["2024-03-01"]}), part)
    for source in (directory, part.parent, f"{part.parent}/*.parquet"):
        with pytest.raises(DataError, match=f"sales is a table in {format_name} format"):
            staged(source)


def test_files_with_no_known_extension_are_read_by_content_or_named_in_a_notice(write, directory, staged):
    names = ["orders.csv", "0000_part_00", "export-2024-03-02-1.2f4e", "orders.dat"]
    for index, name in enumerate(names):
        write(LOG.replace("c,a", f"c,a{index}"), name)
    write(gzip.compress(LOG.replace("c,a", "c,a4").encode()), "000.gz")
    for name in ("orders.csv.bak", "README", "notes.md"):
        write(LOG, name)
    write(b"\0\1binary,", "core")
    shop = staged(directory)
    assert sorted(shop.fetch_column("article_codes", "article_id")) == ["a0", "a1", "a2", "a3", "a4"]
    assert any("unknown extension: 'core', 'orders.csv.bak'." in notice for notice in shop.run.notices)


@pytest.mark.parametrize(
    ("unit", "stored_zone", "timezone", "expected"),
    [
        ("ns", "UTC", None, "2024-03-01 18:45:00"),
        ("ns", "UTC", "Asia/Tokyo", "2024-03-02 03:45:00"),
        ("ns", "+05:30", None, "2024-03-02 00:15:00"),
        ("us", "-03:30", None, "2024-03-01 15:15:00"),
    ],
)
def test_parquet_instants(directory, staged, unit, stored_zone, timezone, expected):
    times = pa.array([datetime(2024, 3, 1, 18, 45, tzinfo=UTC)], pa.timestamp(unit, stored_zone))
    pq.write_table(pa.table({"customer": ["c"], "sku": ["a"], "time": times}), directory / "log.parquet")
    assert staged(directory, timezone=timezone).purchases[0][2] == expected


def test_unannotated_parquet_text_is_decoded_and_binary_ids_are_hexadecimal(directory, staged):
    columns = {"customer": [b"\xff\x01"], "sku": ["Blusé".encode()], "date": [b"2024-03-01"], "price": [b"1.5"]}
    pq.write_table(pa.table(columns), directory / "log.parquet")
    assert staged(directory).purchases == [("ff01", "Blusé", "2024-03-01 00:00:00", 1, 1.5)]


def test_lone_quote_in_tab_separated_text_is_literal(read):
    articles = ['"Best seller', '12" record', '"Two\nlines"', '"Big" tee', '"Quoted ""tee"""', '"Last']
    shop = read("customer\tsku\tdate\n" + "".join(f"c\t{article}\t2024-03-01\n" for article in articles), "report.txt")
    expected = ['"Best seller', '12" record', "Two\nlines", '"Big" tee', 'Quoted "tee"', '"Last']
    assert [purchase[1] for purchase in shop.purchases] == expected


def test_hidden_sheet_allows_nothing_but_still_denies(read, tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "ids.xlsx") as workbook:
        workbook.add_worksheet().write_column(0, 0, ["sku", "a1"])
        (hidden := workbook.add_worksheet()).write_column(0, 0, ["sku", "a2"])
        hidden.hide()
    reader = read(LOG).run.graphs.reader
    assert (read_ids(path, reader, in_stock=True), read_ids(path, reader)) == (["a1"], ["a1", "a2"])


def test_ids_match_with_and_without_a_leading_apostrophe(write, directory, staged, tmp_path):
    write("customer,sku,date\n'007,'0016,2024-03-01\n007,0016,2024-03-02\n007,17,2024-03-02\n007,'90s tee,2024-03-02\n")
    write("sku,name\n0016,Tee\n'17,Cap\n", "products.csv")
    (deny := tmp_path / "deny.csv").write_text("Variant SKU,Title\n'0016,Tee\n")
    shop = staged(directory, rules={"deny": str(deny)})
    assert [purchase[:2] for purchase in shop.purchases] == [("007", a) for a in ("0016", "0016", "17", "'90s tee")]
    assert shop.fetch_column("catalogue", "name")[:2] == ["Tee", "Cap"]
    assert shop.fetch_column("rule_articles", "article") == [0]
