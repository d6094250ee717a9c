"""The synthetic shop has Kaggle's layout, is deterministic, and contains its planted patterns."""

from pathlib import Path

import duckdb
import pytest

from hmrec.demo import write_shop
from hmrec.errors import UsageError

MIN_SCALE = 0.0001


@pytest.fixture(scope="module")
def directory(tmp_path_factory: pytest.TempPathFactory) -> Path:
    path = tmp_path_factory.mktemp("shop")
    write_shop(path)
    return path


@pytest.fixture(scope="module")
def database(directory: Path) -> duckdb.DuckDBPyConnection:
    connection = duckdb.connect(config={"threads": 1})
    for name in ("transactions_train", "articles", "customers", "sample_submission"):
        connection.read_csv(str(directory / f"{name}.csv")).to_table(name)
    connection.execute("""
        create table sales as
        select
            *,
            transactions_train.rowid as line,
            t_dat - min(t_dat) over (partition by article_id) as days_on_sale
        from transactions_train join articles using (article_id) join customers using (customer_id)
    """)
    return connection


def fetch_number(database: duckdb.DuckDBPyConnection, query: str) -> float:
    return float(database.execute(query).fetchall()[0][0])


def read_files(directory: Path) -> dict[str, bytes]:
    return {path.name: path.read_bytes() for path in directory.iterdir()}


def test_files_have_kaggles_layout(directory: Path) -> None:
    first_lines = {name: text.decode().partition("\n")[0] for name, text in read_files(directory).items()}
    assert "invented" in first_lines.pop("README.txt")
    assert first_lines == {
        "transactions_train.csv": "t_dat,customer_id,article_id,price,sales_channel_id",
        "sample_submission.csv": "customer_id,prediction",
        "customers.csv": "customer_id,FN,Active,club_member_status,fashion_news_frequency,age,postal_code",
        "articles.csv": "article_id,product_code,prod_name,product_type_name,product_group_name,"
        "colour_group_name,department_name,index_group_name,section_name,garment_group_name,detail_desc",
    }


@pytest.mark.parametrize(
    "query",
    [
        "select count(*) = round(31_788_324 * 0.003) from sales",
        "select count(distinct customer_id) = round(1_371_980 * 0.003) from customers",
        "select count(distinct article_id) = count(*) from articles",
        "select bool_and(article_id similar to '0[0-9]{9}' and article_id[:7] = product_code) from articles",
        "select bool_and(customer_id similar to '[0-9a-f]{64}') from customers",
        "select list(customer_id) = (select list(customer_id) from customers) from sample_submission",
        "select count(age) / count(*) between 0.97 and 0.999 from customers",
        "select min(t_dat) = '2018-09-20' and max(t_dat) = '2020-09-22' from sales",
        "select min(price) > 0 and list(distinct sales_channel_id).list_sort() = [1, 2] from sales",
        "select list((t_dat, customer_id) order by line) = list((t_dat, customer_id)).list_sort() from sales",
        "select median(n) = 9 from (select count(*) as n from sales group by customer_id)",
    ],
)
def test_rows_have_kaggles_shape(database: duckdb.DuckDBPyConnection, query: str) -> None:
    assert fetch_number(database, query)


@pytest.mark.parametrize(
    ("measure", "higher", "lower", "factor"),
    [
        ("age", "department_name = 'Tailoring'", "department_name = 'Young Trend'", 1.2),
        ("(product_type_name = 'Shorts')::int", "month(t_dat) in (6, 7)", "month(t_dat) in (12, 1)", 3),
        ("(product_type_name = 'Sweater')::int", "month(t_dat) in (12, 1)", "month(t_dat) in (6, 7)", 3),
    ],
)
def test_age_and_season_shape_demand(
    database: duckdb.DuckDBPyConnection, measure: str, higher: str, lower: str, factor: float
) -> None:
    query = f"select avg({measure}) filter ({higher}) / avg({measure}) filter ({lower}) from sales"
    assert fetch_number(database, query) > factor


def test_preferences_persist(database: duckdb.DuckDBPyConnection) -> None:
    by_chance = "select sum(n * n) / sum(n) ^ 2 from (select count(*) as n from sales group by department_name)"
    a_year_later = """
        select avg((early.department_name = late.department_name)::int)
        from sales as early join sales as late using (customer_id) where late.t_dat - early.t_dat > 365
    """
    assert fetch_number(database, a_year_later) > 1.8 * fetch_number(database, by_chance)


def test_demand_decays_and_prices_are_marked_down(database: duckdb.DuckDBPyConnection) -> None:
    assert (
        0.25
        < fetch_number(database, "select avg((days_on_sale < 28)::int) from sales where t_dat > '2019-06-01'")
        < 0.5
    )
    late_price_over_first = """
        select avg(late / early) from (
            select
                avg(price) filter (days_on_sale < 14) as early,
                avg(price) filter (days_on_sale > 90) as late
            from sales group by article_id
        )
    """
    assert fetch_number(database, late_price_over_first) < 0.85


@pytest.mark.parametrize("same_colour", [True, False])
def test_repurchase_rate_decays(database: duckdb.DuckDBPyConnection, same_colour: bool) -> None:
    soon_over_later = f"""
        select avg(again) filter (gap between 1 and 7) / avg(again) filter (gap between 60 and 90) from (
            select late.t_dat - early.t_dat as gap, (
                early.product_code = late.product_code
                and (early.article_id = late.article_id) = {same_colour}
            )::int as again
            from sales as early join sales as late using (customer_id)
        )
    """
    assert fetch_number(database, soon_over_later) > 1.5


def test_some_products_are_bought_together(database: duckdb.DuckDBPyConnection) -> None:
    """Preferences and trends affect a customer's next days too; only a partner belongs to the same basket."""
    pairs = """
        select
            count(distinct customer_id) filter (one.t_dat = other.t_dat) as together,
            count(distinct customer_id) filter (one.t_dat != other.t_dat) as apart
        from sales as one join sales as other using (customer_id)
        where one.product_code < other.product_code and abs(one.t_dat - other.t_dat) < 30
        group by one.product_code, other.product_code
    """
    assert fetch_number(database, f"select count(*) from ({pairs}) where together > 5 + 2 * apart") > 30


def test_some_regular_customers_lapse(database: duckdb.DuckDBPyConnection) -> None:
    gone_for_a_year = """
        select avg((last_day < '2019-09-22')::int) from (
            select max(t_dat) as last_day from sales group by customer_id having count(distinct t_dat) >= 6
        )
    """
    assert 0.02 < fetch_number(database, gone_for_a_year) < 0.3


def test_seed_determines_the_files(tmp_path: Path) -> None:
    write_shop(tmp_path, MIN_SCALE, seed=1)
    first = read_files(tmp_path)
    write_shop(tmp_path, MIN_SCALE, seed=2)
    assert all(text != first[name] for name, text in read_files(tmp_path).items())
    write_shop(tmp_path, MIN_SCALE, seed=1)
    assert read_files(tmp_path) == first


@pytest.mark.parametrize("name", ["transactions_train.csv", "README.txt"])
def test_foreign_directory_is_not_overwritten(tmp_path: Path, name: str) -> None:
    (tmp_path / name).write_text("mine")
    with pytest.raises(UsageError, match="did not write"):
        write_shop(tmp_path, MIN_SCALE)
    with pytest.raises(UsageError, match="Cannot write"):
        write_shop(tmp_path / name, MIN_SCALE)
    assert read_files(tmp_path) == {name: b"mine"}


@pytest.mark.parametrize(("scale", "seed"), [(0, 0), (1.5, 0), (float("nan"), 0), (MIN_SCALE, -1)])
def test_invalid_scale_or_seed_writes_nothing(tmp_path: Path, scale: float, seed: int) -> None:
    with pytest.raises(UsageError, match="must be"):
        write_shop(tmp_path, scale, seed)
    assert read_files(tmp_path) == {}
