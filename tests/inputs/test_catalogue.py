"""Codes, the catalogue and the customers file."""

from datetime import date

import duckdb
import pytest
from staging import HEADER

import hmrec
from hmrec.errors import DataError

KAGGLE = "t_dat,customer_id,article_id,price,sales_channel_id"


def format_log(*pairs):
    return HEADER + "".join(f"\n{pair},2024-03-01,1,1" for pair in pairs)


def test_codes_follow_the_first_purchase(write, staged, directory):
    rows = ["late,z,2024-03-05,1,1", "b,y,2024-03-02,1,1", "a,x,2024-03-02,1,1", ",w,1969-03-01,1,1"]
    write("\n".join([HEADER, *rows, "returner,v,2024-01-01,-1,1"]))
    write("article_id\nn\nx\nm\n", "articles.csv")
    write("customer_id,age\nnew,20\na,30\n", "customers.csv")
    write("customer_id,prediction\nb,x y\nalso,x y\n", "sample_submission.csv")
    shop = staged(directory)
    assert shop.fetch_table("article_codes", "article, article_id") == list(enumerate("wyxzmn"))
    assert shop.fetch_table("customer_codes", "customer, customer_id, day(first_day), named") == [
        *[
            (0, "b", 2, True),
            (1, "a", 2, True),
            (2, "late", 5, False),
            (3, "also", None, True),
            (4, "new", None, True),
        ]
    ]
    assert shop.fetch_column("catalogue", "listed") == [False, False, True, False, True, True]
    assert sorted(shop.fetch_table("customer_details", "customer, age")) == [(1, 30), (4, 20)]


def test_catalogues_spelling_wins_where_ids_match_only_as_numbers(write, staged, directory):
    write(format_log("7.0,16", "7,0016", "8,17.0", "8,5", "8,1.10", "8,9"))
    write("sku,name\n0016,A\n17,B\n05,C\n005,D\n1.1,E\n9,F\n09,G\n0016,Repeated\n", "articles.csv")
    write("customer_id,age\n007,30\n", "customers.csv")
    shop = staged(directory)
    assert [row[:2] for row in shop.purchases] == [
        *[("007", "0016"), ("007", "0016"), ("8", "17"), ("8", "5"), ("8", "1.10"), ("8", "9")]
    ]
    assert shop.fetch_column("catalogue", "name")[:5] == ["A", "B", None, None, "F"]
    assert "16 is 0016" in shop.fetch_problems("ids")
    assert "matches only 66% of the purchases" in shop.fetch_problems("matches")


def test_given_ids_find_their_codes(read, write):
    shop = read(format_log("14850.0,0016", "c,05", "c,5"), rules={"deny": write("16\n5\n005\nx", "deny.txt")})
    assert dict(shop.fetch_table("rule_articles", "given_id, article")) == {"16": 0, "5": 2, "005": None, "x": None}
    assert shop.fetch_table("customer_numbers") == [("14850", 0)]


@pytest.mark.parametrize("catalogue", [None, "0706016001", "706016001"])
def test_hm_ids_get_their_ten_digits(write, staged, directory, catalogue):
    write(f"{KAGGLE}\n2020-09-16,c,706016001,0.03,2\n", "valid_split.csv")
    write(f"{KAGGLE}\n2020-09-23,c,0706016001,0.03,2\n", "week.csv")
    (directory / "images").mkdir()
    if catalogue:
        write(f"article_id,prod_name\n{catalogue},Jeans\n", "articles.csv")
    shop = staged(directory)
    assert (shop.input_spec.kaggle, shop.input_spec.images) == (True, directory / "images")
    assert shop.fetch_column("article_codes", "article_id") == ["0706016001"]
    assert shop.fetch_column("catalogue", "listed") == [bool(catalogue)]


def test_standard_names_alone_are_not_kaggles(read):
    shop = read(format_log("c,706016001", "c,0016"))
    assert (shop.input_spec.kaggle, shop.fetch_column("article_codes", "article_id")) == (False, ["706016001", "0016"])


def test_catalogue_columns_keep_their_names_and_numbers_become_numbers(write, staged, directory):
    write(format_log("c,a"))
    write(
        "Artikelnummer;Title;Department;Product Type;price;stock;size;code;Listed;_id;image\n"
        "a;Tee;Men;Tops;1.200,50 €;3;1.200;01;x;q;a.jpg\nb;Cap;Men;Hats;9;n/a;950;2;y;r;\n"
        "Total;;;;1.209,50;3;;;;;\n",
        "products.csv",
    )
    shop = staged(directory)
    assert shop.fetch_table(
        "catalogue", 'name, category, category_2, "Product Type", price, stock, size, code, image'
    ) == [
        ("Tee", "Tops", "Men", "Tops", 1200.5, 3, 1200, "01", "a.jpg"),
        ("Cap", "Hats", "Men", "Hats", 9, None, 950, "2", None),
    ]
    assert (len(shop.input_spec.columns["category"]), shop.input_spec.images) == (2, directory)
    chosen = staged(directory, columns={"category": ("Department",), "product": ("code",)})
    assert chosen.fetch_table("catalogue", "product, category") == [("01", "Men"), ("2", "Men")]


def test_catalogue_number_with_ambiguous_decimal_mark_stays_text(write, staged, directory):
    write(format_log("c,a"))
    write("sku;price\na;1.200\nb;NaN\n", "products.csv")
    assert staged(directory).fetch_column("catalogue", "price") == ["1.200", "NaN"]
    assert staged(directory, decimal_mark=".").fetch_column("catalogue", "price") == [1.2, None]


def test_article_has_its_latest_name_before_the_cutoff(read):
    rows = ["c,a,2024-03-02,Renamed,x", "c,a,2024-03-01,First,y", "c,a,2024-03-03,,", ",a,2024-03-04,damaged,z"]
    text = "\n".join(["customer,sku,date,Description,Category", *rows, "c,a,2024-03-05,Too late,z"])
    shop = read(text, cutoff="2024-03-05")
    assert shop.fetch_table("catalogue") == [(0, "Renamed", None, "x", None, None, False)]
    assert shop.fetch_table("customer_details") == []


@pytest.mark.parametrize(
    ("column", "values", "settings", "expected"),
    [
        ("Release Date", ["14.03.2024", ""], {}, [date(2024, 3, 14), None]),
        ("launch_date", ["2024-03-14T10:00Z", "soon"], {}, [date(2024, 3, 14), None]),
        ("start", ["3/14/24", "4/1/24"], {"launch": "start"}, [date(2024, 3, 14), date(2024, 4, 1)]),
        ("launch_date", ["3/4/24", "4/1/24"], {}, [None, None]),
        ("start", ["2024-03-14", ""], {}, [None, None]),
    ],
)
def test_launch_column_is_parsed_to_date(write, staged, directory, column, values, settings, expected):
    write(format_log("c,a"))
    write(f"sku,name,{column}\na,Tee,{values[0]}\nb,Cap,{values[1]}\n", "products.csv")
    shop = staged(directory, columns=settings)
    assert shop.fetch_table("catalogue", "typeof(launch), launch") == [("DATE", day) for day in expected]


def test_log_names_what_the_catalogue_does_not(write, staged, directory):
    write("customer,sku,date,Item Name\nc,a,2024-03-01,Old\nc,b,2024-03-01,Bee\nc,gone,2024-03-01,Gone\n")
    write("sku,title\na,New\nb,\n", "products.csv")
    assert staged(directory).fetch_column("catalogue", "name") == ["New", "Bee", "Gone"]


def test_few_odd_values_do_not_make_numbers_text(write, staged, directory):
    write(format_log("c,a"))
    rows = ["a,2.5,1,38,85123", "b,inf,2,M,85124", "c,about 1.5,ask,L,85125A", "d,4,3,40,85126"]
    write("\n".join(["sku,margin,stock,size,code", *rows]), "products.csv")
    shop = staged(directory)
    assert shop.fetch_table("catalogue", "margin, stock, size, code") == [
        *[(2.5, 1, "38", "85123"), (None, 2, "M", "85124"), (1.5, None, "L", "85125A"), (4, 3, "40", "85126")]
    ]
    assert "'about 1.5' in 'margin', 'ask' in 'stock'" in shop.input_spec.notices[0]


@pytest.mark.parametrize("suffix", ["csv", "jsonl", "parquet"])
def test_lists_of_floats_are_vectors(write, staged, directory, suffix):
    write(format_log("c,a"))
    rows = "select 'a' as sku, [0.5, -1e-7]::double[2] as look, [1, 2] as sizes, 2.5 as price, 'red' as colour"
    duckdb.sql(f"copy ({rows}) to '{directory}/products.{suffix}'")
    shop = staged(directory)
    assert shop.fetch_table("catalogue", "typeof(look), look") == [("FLOAT[]", [0.5, pytest.approx(-1e-7)])]
    columns = {column["name"]: column["holds"] for column in shop.input_spec.input["catalogue_columns"]}
    assert ["article", *columns] == [
        name for name, *_ in shop.run_query("describe catalogue", "catalogue") if name != "listed"
    ]
    assert [columns[name] for name in ("name", "look", "sizes", "price", "colour")] == [
        *("text", "vector", "other" if suffix == "parquet" else "text", "number", "text")
    ]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_secrets_stay_out_of_the_build_directory(write, directory, tmp_path, encoding):
    write("card_token,sku,date,Session Token\nc,a,2024-03-01,hunter2\n".encode(encoding))
    header = "card_token,age,Password,password_hash,apiKey,rp_token,user_pass,customer_key,season_pass,tokens"
    write(f"{header}\nc,30{',hunter2' * 5},k,yes,3\n".encode(encoding), "customers.csv")
    with hmrec.Project(directory, recipe="popular", columns={"customer": "card_token"}).build() as result:
        assert result.sql("from customer_details").columns[-3:] == ["customer_key", "season_pass", "tokens"]
        assert "'Password', 'password_hash', 'apiKey', 'rp_token', 'user_pass'." in result.run["notices"][0]
    assert [
        path for path in (tmp_path / "build").rglob("*.*") if path.is_file() and b"hunter2" in path.read_bytes()
    ] == []


def test_catalogue_numbers_in_wide_digits_are_numbers(write, staged, directory):
    write(format_log("c0,a", "c0,b"), "orders.csv")
    write("article_id,stock,margin\na,１２,０．２５\nb,3,1.5\n", "articles.csv")
    assert staged(directory).fetch_table("catalogue", "stock, margin") == [(12, 0.25), (3, 1.5)]


def test_ages_and_segments(write, staged):
    ages = {"21.0": 21, "19-24": 21.5, "65+": 65, "": None, "unknown": None, "1985": None, "nan": None}
    ages |= {"#DIV/0!": None, "２１": 21}
    rows = "".join(f"c{position},{age},Gold,0{position}\n" for position, age in enumerate(ages))
    path = write(f"id,Age,Tier,zip\n{rows}c0,99,Repeated,1\n", "people.csv")
    shop = staged(write(format_log("c0,a")), customers=str(path), columns={"segment": ("Tier",)})
    assert sorted(shop.fetch_table("customer_details")) == [
        (position, age, "Gold", "Gold", f"0{position}") for position, age in enumerate(ages.values())
    ]


def test_mismatched_dimension_files(write, staged, directory):
    orders = write(format_log("c,a"))
    with pytest.raises(DataError, match=r"list.csv has no column for the article.*'colour'"):
        staged(orders, articles=str(write("colour,size\nred,1\n", "other/list.csv")))
    shifted = write("sku,name\na,Tee, blue\n", "products.csv")
    assert "more fields than its header" in staged(orders, articles=str(shifted)).fetch_problems("matches")
    write("sku,title\na,Tee\n", "catalogue.csv")
    with pytest.raises(DataError, match=r"catalogue.csv.*products.csv.*--articles"):
        staged(directory)


def test_sample_keeps_whole_customers(write, staged, directory):
    write(format_log(*(f"{customer}.0,{article}" for article in "ab" for customer in range(1, 401))))
    write("customer_id,age\n" + "".join(f"{customer:04},30\n" for customer in range(1, 401)), "customers.csv")
    shop = staged(directory, sample=0.25)
    customers = shop.fetch_table("customer_codes", "named, first_day is not null")
    assert 70 < len(customers) < 130
    assert set(customers) == {(True, True)}
    assert shop.ledger == {"kept": 2 * len(customers), "not_sampled": 800 - 2 * len(customers)}


def test_catalogue_may_have_a_thousand_columns(write, staged, directory):
    write(format_log("c,a"))
    write("sku" + "".join(f",f{position}" for position in range(999)) + "\na" + ",0.5,x,3" * 333, "products.csv")
    assert staged(directory).fetch_table("catalogue", "f996, f997, f998") == [(0.5, "x", 3)]


@pytest.mark.parametrize("role", ["category", "image"])
def test_log_may_describe_articles_without_naming_them(read, role):
    shop = read(f"customer_id,article_id,date,{role}\nc1,a,2024-03-01,x.jpg\nc2,b,2024-03-02,y.jpg").run_audit()
    assert shop.fetch_table("catalogue", f"name, {role}") == [(None, "x.jpg"), (None, "y.jpg")]
