"""A file as people save it gives the clean file's purchases, or a message that names the cause."""

import gzip
from itertools import combinations

import pytest
from staging import HEADER

from hmrec.errors import AuditError, DataError, UsageError

ROWS = ["c1,0016,2024-03-01 10:00:00,1,12.5", "c2,Blusé,2024-03-14 11:30:00,2,3"]
CLEAN = "\n".join([HEADER, *ROWS, ""])
PURCHASES = [("c1", "0016", "2024-03-01 10:00:00", 1, 12.5), ("c2", "Blusé", "2024-03-14 11:30:00", 2, 3)]
SAVED = {
    "clean": CLEAN,
    "windows": CLEAN.replace("\n", "\r\n"),
    "old mac": CLEAN.replace("\n", "\r"),
    "mixed line ends": CLEAN.replace("\n", "\r\n", 2),
    "no last line end": CLEAN.strip(),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "byte-order mark and quote": ('"' + CLEAN.replace(",", '",', 1)).encode("utf-8-sig"),
    "utf-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "utf-16 big-endian": CLEAN.encode("utf-16-be"),
    "cp1252": CLEAN.encode("cp1252"),
    "gzip": gzip.compress(CLEAN.encode()),
    "gzip of utf-16": gzip.compress(CLEAN.encode("utf-16")),
    "semicolons": CLEAN.replace(",", ";").replace("12.5", "12,50 €"),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "spaces": CLEAN.replace(",", " , "),
    "tabs as padding": CLEAN.replace(",", ",\t"),
    "hard spaces": CLEAN.replace(",", "\u00a0,"),
    "quotes": "".join('"' + line.replace(",", '","') + '"\n' for line in [HEADER, *ROWS]),
    "quotes and spaces": "".join('"' + line.replace(",", '" , "') + '"\n' for line in [HEADER, *ROWS]),
    "whole rows in quotes": "".join(f'"{line}"\n' for line in [HEADER, *ROWS]).replace("0016", '""0016""'),
    "one row in quotes": "\n".join([HEADER, f'"{ROWS[0]}"', ROWS[1]]),
    "guarded zeros": CLEAN.replace("0016", '="0016"'),
    "title": "Orders by product,,,,\n,,,,\n" + CLEAN,
    "title of one known word": "Product\n\nDate,1 April\n" + CLEAN,
    "sep line": "sep=,\n" + CLEAN,
    "code fence": f"```csv\n{CLEAN}```\n",
    "units": CLEAN.replace("\n", "\n,,,pcs,$\n", 1),
    "units in the header": CLEAN.replace("price", "Price (EUR)").replace("quantity", "Qty [pcs]"),
    "wrapped header": CLEAN.replace("customer_id", '"Customer\nID"'),
    "empty rows": CLEAN.replace("\n", "\n\n,,,,\n  \n"),
    "totals": CLEAN + "Total,,,3,15.5\nPrinted on 1 April\n",
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "trailing separator on rows": HEADER + "\n" + ",\n".join(ROWS) + ",\n",
    "files joined": "\n".join([HEADER, ROWS[0], HEADER, ROWS[1]]),
    "files with marks joined": "\ufeff" + "\n".join([HEADER, ROWS[0], "\ufeff" + HEADER, ROWS[1]]),
}


@pytest.mark.parametrize("way", SAVED)
def test_csv_dialects_and_encodings(read, way):
    assert read(SAVED[way]).run_audit().purchases == PURCHASES


@pytest.mark.parametrize(
    ("word", "encoding"),
    [("Crème brûlée 5 €", "cp1252"), ("Piñata", "cp1252"), ("Tröja blå", "cp1252"), ("£5 é", "cp1252")],
)
def test_windows_text_is_decoded_with_a_notice(read, word, encoding):
    shop = read((HEADER + f"\nc1,{word},2024-03-01,1,2" * 20).encode(encoding))
    assert shop.fetch_column("article_codes", "article_id") == [word]
    assert encoding in shop.input_spec.notices[0]


def test_another_alphabet_needs_its_encoding_named(read):
    text = f"{HEADER}\nc1,Платье синее,2024-03-01,1,2".encode("cp1251")
    with pytest.raises(DataError, match=r"'Ïëàòüå'.*--set encoding="):
        read(text)
    assert read(text, encoding="cp1251").purchases[0][1] == "Платье синее"


@pytest.mark.parametrize("delimiter", [" ", " + ", "/", " & "])
def test_articles_joined_by_a_delimiter_that_names_have_too(read, delimiter):
    words = ["tea", "jam", "bun", "pie", "egg", "ham"]

    def read_with_pairs(pair_count):
        cells = [*words, *(delimiter.join(pair) for pair in list(combinations(words, 2))[:pair_count])]
        return read("customer,item,date" + "".join(f"\nc,{cell},2024-03-01" for cell in cells)).run_audit()

    assert read_with_pairs(2).ledger == {"kept": 8}
    with pytest.raises(AuditError, match="several articles in a cell"):
        read_with_pairs(10)


def test_named_encoding_applies_only_to_files_that_are_not_utf8(write, staged, directory):
    write(f"{HEADER}\nc1,Żółć,2024-03-01,1,2".encode("cp1250"), "a.csv")
    write(f"{HEADER}\nc2,Żółć,2024-03-02,1,2", "b.csv")
    assert staged(directory, encoding="cp1250").fetch_column("article_codes", "article_id") == ["Żółć"]


def test_irregular_rows_late_in_a_file(read):
    late = ["c1,0101,2024-03-02,1,1", 'c1,"Tee, ""blue""",2024-03-02,1,1', 'c1,5" é,2024-03-02,1,1']
    text = "\n".join([HEADER, *["c1,101,2024-03-01,1,1"] * 30_000, *late])
    ids = read(text.encode("cp1252")).fetch_column("article_codes", "article_id")
    assert ids == ["101", "0101", 'Tee, "blue"', '5" é']


def test_backslash_quotes(read):
    shop = read(HEADER + '\n\\N,"Tee \\"A\\", blue",2024-03-01,1,2\n')
    assert shop.purchases == [(None, 'Tee "A", blue', "2024-03-01 00:00:00", 1, 2)]


def test_rejected_rows_have_their_file_and_line(write, staged, directory):
    plain = write(f"Title\n{HEADER}\n{ROWS[0]}\nc1,a,soon,1,1\nc1,,2024-03-01,1,1\n", "a.csv")
    lines = [f"{HEADER},note", "", f'{ROWS[1]},"two\nlines"', "c1,a,2024-03-01,many,1,", f"{ROWS[1]},a,b"]
    untidy = write("\n".join([*lines, "c1,a,2024-03-0"]), "b.csv")
    last = write(f"{HEADER}\nc1,a,,1,1\n", "c.csv")
    shop = staged(directory)
    assert shop.fetch_table("rejected_lines", "file, line, reason") == [
        (str(plain), 4, "unreadable_time"),
        (str(plain), 5, "missing_article"),
        (str(untidy), 5, "unreadable_quantity"),
        (str(untidy), 6, "malformed_rows"),
        (str(untidy), 7, "malformed_rows"),
        (str(last), 2, "missing_time"),
    ]
    assert sum(shop.ledger.values()) == 8


def test_unreadable_rows_stop_the_build_past_their_share(read):
    def log(bad):
        return "\n".join([HEADER, *[ROWS[0]] * (300 - bad), *["c1,a,soon,1,1"] * bad])

    assert "line 299: 'soon'" in read(log(3)).run_audit().fetch_problems("rejected")
    with pytest.raises(AuditError, match=r"(?s)4 of the log's 300 rows.* 1% .*line 298: 'soon'.*=0.02"):
        read(log(4)).run_audit()
    assert read(log(4), max_unreadable=0.02).run_audit().ledger == {"kept": 296, "unreadable_time": 4}


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("", "is empty"),
        ("\n \n", "is empty"),
        (HEADER + "\n", "no rows"),
        ("\n".join(ROWS), "no header.*2 is '0016'.*--column customer=N.*add a header row"),
        (",who,what,when\n0,c,a,2024-03-01\n1,c,b,2024-03-01\n", "'column1'.*'who'.*'what'.*'when'"),
        ("\n<!DOCTYPE html>\n<html><title>Log in</title></html>", "orders.csv is a web page"),
        ((CLEAN + "c1,é").encode()[:-1], "cut short: it ends inside a character"),
        (CLEAN.encode("utf-16")[:-3], "cut short: it ends inside a character"),
        (CLEAN.replace("c1", "").replace("c2", "NULL"), "orders.csv: .*'customer_id' is empty"),
        ('customer,sku,date\nc,"P1, P6",2024-03-01\nc,P2|P7,2024-03-01', "'sku' has several articles.*'P1, P6'"),
        ('customer,sku,date\nc,"milk, jam",2024-03-01\nc,"jam, milk",2024-03-01', "several articles"),
        ('customer,sku,date\nc,"milk\njam",2024-03-01\nc,"jam\nmilk",2024-03-01', "several articles"),
        (f"{HEADER}\nc1,a,2024-03-01,-1,2", "no purchases.*1 returns"),
        (CLEAN + "lost\n" * 50, "cannot be read"),
        (CLEAN.replace(",1,12.5", ",1,12,5").replace(",2,3", ",2,3,5"), "do not fit the header"),
        (CLEAN.replace("0016", '"0016'), "line 2: a quote"),
        (CLEAN.replace("0016", '"0016').replace("Blusé", 'Blusé"'), "line 2: a quote"),
        (gzip.compress(CLEAN.encode())[:-9], "damaged gzip"),
        (b"PAR1 and no more", "not a whole parquet"),
        (b"PK\x03\x04 and no more", "workbook"),
        (b"%PDF-1.7", "PDF"),
        (bytes(range(256)) * 9, "orders.csv"),
    ],
    ids=lambda value: repr(value[-20:]),
)
def test_invalid_files_are_rejected(read, content, words):
    with pytest.raises((DataError, AuditError), match=words):
        read(content).run_audit()


def test_file_that_cannot_be_read_stops_the_build_however_small(write, staged, directory):
    write("\n".join([HEADER, *[ROWS[0]] * 500]), "week_1.csv")
    write(f"{HEADER}\nNo orders this week\n", "week_2.csv")
    staged(directory).run_audit()
    write(f"{HEADER}\nc1,a,#####,1,1\nc2,a,#####,1,1\n", "week_3.csv")
    with pytest.raises(AuditError, match=r"2 of the 2 rows of .*week_3.csv cannot be read. Line 2 .*'#####'"):
        staged(directory).run_audit()


@pytest.mark.parametrize("text", ["\n".join(ROWS), "\ufeff" + "\r\n".join(ROWS), "Orders\n\n" + "\n".join(ROWS)])
def test_without_a_header_columns_are_named_by_position(read, text):
    shop = read(text, columns={"customer": "1", "article": "#2", "time": "column3", "quantity": "4", "price": "5"})
    assert (shop.purchases, shop.ledger) == (PURCHASES, {"kept": 2})


def test_size_limits(read):
    assert read(f"{HEADER},note\n{ROWS[0]},{'x' * 900_000}\n").ledger == {"kept": 1}
    with pytest.raises(DataError, match="line 102 is longer than the limit of 1,000,000"):
        read(f"{HEADER},note\n" + f"{ROWS[0]},\n" * 100 + f"{ROWS[0]},{'x' * 3_000_000}\n")
    wide = HEADER + "".join(f",extra{position}" for position in range(995))
    assert read(f"{wide}\n{ROWS[0]}{',' * 995}\n").ledger == {"kept": 1}
    with pytest.raises(DataError, match="1,001 columns, and the limit is 1,000"):
        read(f"{wide},more\n{ROWS[0]}\n")


def test_odd_text_in_paths_headers_and_ids_stays_text(write, staged):
    name, ids = 'who\'s "{{ 1/0 }}" <&> %s', ["'); --", "{% if %}", "衬衫 <b>", "#1", "NA", "a\\"]
    rows = "".join(f"{identifier},{identifier},2024-03-01,{identifier}\n" for identifier in ids)
    write("customer,sku,date\nnobody,nothing,2024-03-01\n", "{{ x }} 'q' é1/1.csv")
    path = write(f"{name},sku,date,file_index\n{rows}", "{{ x }} 'q' é[1]/*?.csv")
    shop = staged(path, columns={"customer": (name,)})
    assert [row[:2] for row in shop.purchases] == [(identifier, identifier) for identifier in ids]


def test_missing_source_is_wrong_usage(staged, directory):
    with pytest.raises(UsageError, match=r"no file or directory .*nowhere"):
        staged(directory / "nowhere*.csv")
