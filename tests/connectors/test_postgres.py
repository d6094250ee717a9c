"""A real PostgreSQL as the source and as the target."""

import sys
from pathlib import Path

import pyarrow.csv
import pytest
from connectors.servers import PASSWORD, find_free_port, run_postgres_server
from shops import collect_lists, run_cli

import hmrec
from hmrec.connectors.postgres import open_cursor, open_postgres_snapshot

driver = pytest.importorskip("adbc_driver_postgresql.dbapi", reason="the postgres extra is not installed")
ORDERS_AND_LINES = """
create type state as enum ('paid', 'cancelled');
create table orders (id int primary key, customer_id uuid, created_at timestamptz, status state, due timestamp);
create table "Order ""Lines" (id int primary key, order_id int, sku numeric(24), qty numeric(9, 3), price money);
create table products (sku numeric(24), name char(9), api_key text);
create view sessions as select 1 / (random() * 0)::int as user_id;
insert into orders values
    (1, '00000000-0000-0000-0000-00000000000a', '2024-03-01 10:00+02', 'paid', 'infinity'),
    (2, '00000000-0000-0000-0000-00000000000b', '2024-03-02 10:00+02', 'cancelled', null);
insert into "Order ""Lines" values (3, 2, 7, 1, 1), (2, 1, 7, 1.250, 2.5), (1, 1, 100000000000000000001, 2.000, 3);
insert into products values (7, 'tea', 'hidden'), (100000000000000000001, 'pot', 'hidden')
"""
BUYER = "00000000-0000-0000-0000-00000000000a"


class Database:
    def __init__(self, address):
        self.address, self.shown = address, address.replace(f":{PASSWORD}", "")
        self.connection = driver.connect(address, autocommit=True)
        self.cursor = self.connection.cursor()

    def run(self, script):
        for statement in script.split(";"):
            self.cursor.execute(statement)

    def rows(self, query):
        return self.cursor.execute(query).fetchall()

    def close(self):
        self.connection.close()


@pytest.fixture(scope="module")
def server():
    with run_postgres_server() as address:
        yield (first := Database(f"{address}/postgres"))
        first.close()


@pytest.fixture
def database(server):
    server.run("drop schema if exists public, mart, web cascade; create schema public")
    yield (database := Database(server.address))
    database.close()


def test_build_rebuild_and_lost_connection(database, data, from_files):
    for file in data.iterdir():
        database.cursor.adbc_ingest(file.stem, pyarrow.csv.read_csv(file))
    message = run_cli(f"init {database.address}").output
    assert f'source = "{database.shown}"' in Path("hmrec.toml").read_text() and "PGPASSWORD" in message
    message += run_cli(f"build {database.address} --recipe repurchase --json").output
    assert collect_lists(hmrec.Result()) == collect_lists(from_files)
    message += run_cli(f"export {database.address} --table products --with category").output

    with pytest.MonkeyPatch.context() as patch:  # neither its own table nor a new copy of equal rows is a change
        patch.setenv("PGPASSWORD", PASSWORD)
        assert "nothing has changed" in run_cli("build --recipe repurchase").stdout
    ends_itself = "select *, pg_terminate_backend(pg_backend_pid()) from orders"
    with pytest.raises(hmrec.HmrecError, match=r"^postgresql://shop@\S+: .*(terminating|closed).*$"):
        hmrec.Project(database.address, query=ends_itself).build()
    assert collect_lists(hmrec.Result()) == collect_lists(from_files)
    assert PASSWORD not in message
    assert not [file for file in Path().rglob("*") if file.is_file() and PASSWORD.encode() in file.read_bytes()]


def test_reads_every_column_type_and_detects_changes(database, read):
    database.run(ORDERS_AND_LINES)
    purchases, names, notices = read(database.address)
    assert purchases == [
        (BUYER, "100000000000000000001", "2024-03-01 08:00:00", 2, 3),
        (BUYER, "7", "2024-03-01 08:00:00", 1.25, 2.5),
    ]
    assert names == ["pot", "tea"]
    assert "Not used: 'sessions'." in notices  # reading it would have failed
    assert not [file for file in Path("read").rglob("*") if file.is_file() and b"hidden" in file.read_bytes()]
    database.run("""update "Order ""Lines" set price = 4 where id = 1""")
    assert [row[-1] for row in read(database.address)[0]] == [4, 2.5]


def test_query_setting_and_non_default_schema(database, read):
    database.run(f"create schema mart; set search_path = mart; {ORDERS_AND_LINES}")
    with pytest.raises(hmrec.HmrecError, match=r"table=SCHEMA\.NAME.*'mart\.orders'"):
        read(database.address)
    assert read(database.address, table='mart.Order "Lines')[1] == ["pot", "tea"]
    query = (
        "select 'c' as customer_id, sku, date '2024-01-02' as date from mart.products where sku % 2 = 1 limit 1 -- x"
    )
    purchases, names, _ = read(database.address, query=query, articles="mart.products")
    assert ([row[:3] for row in purchases], names) == ([("c", "7", "2024-01-02 00:00:00")], ["tea", "pot"])


@pytest.mark.parametrize(
    ("change", "options", "status", "message"),
    [
        ((PASSWORD, f"{PASSWORD}2"), "", 1, 'password authentication failed for user "shop"'),
        ((PASSWORD, f"x@{PASSWORD}"), "", 2, "@ as %40"),
        ((PASSWORD, f"{PASSWORD}%"), "", 2, "% as %25"),
        (("postgresql", "mysql"), "", 2, "not mysql://"),
        (("", ""), "--set table=sales", 1, "There is no table or sheet 'sales'. There are: 'log'"),
        (("", ""), "--set 'query=select * from sales'", 1, 'relation "sales" does not exist'),
        (("", ""), "--set 'query=select 1; drop table log'", 2, "one select"),
        (("", ""), "--set \"query=select nextval('log_id_seq')\"", 1, "read-only transaction"),
    ],
)
def test_error_is_one_line(database, change, options, status, message):
    database.run("create table log (id serial)")
    (line,) = run_cli(f"build {database.address.replace(*change)} {options}", status).output.splitlines()
    assert message in line and PASSWORD not in line


def test_missing_server_or_driver_is_reported(monkeypatch):
    address = f"postgresql://127.0.0.1:{find_free_port()}/shop?user=shop&password={PASSWORD}"
    message = run_cli(f"build {address}", 1).output
    assert "refused" in message and PASSWORD not in message
    assert PASSWORD not in run_cli(f"export lists.csv {address}", 2).output
    monkeypatch.setitem(sys.modules, "adbc_driver_postgresql.dbapi", None)
    assert "[postgres]" in run_cli(f"build {address}", 2).output


def test_table_is_replaced_under_its_readers(database, from_files):
    name, table = 'web.My "lists"; --', 'web."My ""lists""; --"'
    database.run("create schema web")
    assert from_files.export(database.address, table=name) == database.shown
    everything = sorted(from_files.recommendations.select("customer_id, rank, article_id").fetchall())
    query = f"select customer_id, rank, article_id from {table}"
    assert sorted(database.rows(query)) == everything
    database.cursor.execute(f"grant select on {table} to public")

    database.run("begin isolation level repeatable read")
    assert len(database.rows(query)) == len(everything)
    from_files.export(database.address, table=name, where="customer_id = 'c001'", max_shrink=1)
    assert len(database.rows(query)) == len(everything)
    database.run("commit")
    assert len(database.rows(query)) == 12

    from_files.export(database.address, "jsonl", table=name, where="customer_id = 'c001'")
    first = database.rows(f"select recommendations::json -> 0 ->> 'article_id' from {table}")
    assert first == [(collect_lists(from_files)["c001"][0],)]
    ((index,),) = database.rows("select indexdef from pg_indexes where schemaname = 'web'")
    assert index.endswith("(customer_id)")
    assert database.rows(f"select has_table_privilege('public', '{table}', 'select')") == [(True,)]


def test_failed_export_changes_nothing(database, from_files):
    database.run("create table mine as select 1")
    assert (
        "hmrec did not make it" in run_cli(f"export {database.address} --table mine --out {from_files.out}", 2).output
    )
    assert "--table NAME" in run_cli(f"export {database.address} --out {from_files.out}", 2).output
    assert "63 bytes" in run_cli(f"export {database.address} --table {'x' * 64} --out {from_files.out}", 2).output
    from_files.export(database.address, table="numbers", rows=from_files.sql("select 5 as n"))
    with pytest.raises(hmrec.HmrecError, match="too late"):
        late = from_files.sql("select if(range < 300000, range, error('too late')) as n from range(400000)")
        from_files.export(database.address, table="numbers", rows=late)
    database.cursor.execute(
        "create function hang_up() returns trigger language plpgsql as "
        "'begin perform pg_terminate_backend(pg_backend_pid()); return new; end'"
    )
    database.run("create trigger hang_up after insert on numbers for each row execute function hang_up()")
    with pytest.raises(hmrec.HmrecError, match=r"^postgresql://shop@\S+: .*(terminating|closed).*$"):
        from_files.export(database.address, table="numbers", rows=from_files.sql("select 6 as n"))
    assert database.rows("select * from mine, numbers") == [(1, 5)]


def test_long_plain_numeric_ids_are_exact_and_numeric_arrays_are_lists(database, read):
    database.run("""
        create table sales (customer_id numeric, sku numeric(30, 2), date date, price numeric);
        insert into sales values
            (100000000000000000001, 200000000000000000001, '2024-03-01', 1.250),
            (100000000000000000002.0, 7, '2024-03-02', 2)
    """)
    assert read(database.address)[0] == [
        ("100000000000000000001", "200000000000000000001", "2024-03-01 00:00:00", 1, 1.25),
        ("100000000000000000002", "7", "2024-03-02 00:00:00", 1, 2),
    ]
    with open_postgres_snapshot(database.address) as snapshot:
        _, batch = snapshot.read_batches("select array[0.5, -2]::numeric[] as embedding, array['a']::varchar[] as tags")
    assert batch.to_pylist() == [{"embedding": [0.5, -2.0], "tags": ["a"]}]


def test_database_that_is_not_utf8_is_transcoded_both_ways(server, read):
    server.run("create database latin encoding 'LATIN1' template template0")
    address = server.address.removesuffix("postgres") + "latin"
    with open_cursor(address) as cursor:
        cursor.execute("create table sales as select 'c' as customer_id, 'Blus\u00e9' as sku, '2024-03-01' as date")
        assert cursor.execute("select octet_length(sku) from sales").fetchall() == [(5,)]
    assert read(address)[0][0][1] == "Blus\u00e9"


def test_row_level_security_stops_the_read_unless_the_address_allows_it(database, read):
    database.run(f"""
        create table sales (customer_id text, sku text, date date);
        insert into sales values ('shown', 'a', '2024-03-01'), ('hidden', 'a', '2024-03-01');
        alter table sales enable row level security;
        create policy some_rows on sales using (customer_id = 'shown');
        create role tenant login password '{PASSWORD}';
        grant usage on schema public to tenant;
        grant select on sales to tenant
    """)
    address = database.address.replace("//shop:", "//tenant:")
    with pytest.raises(hmrec.HmrecError, match=r"row-level security.*sales.*BYPASSRLS") as failure:
        read(address)
    option = str(failure.value).partition(" add ")[2].split()[0]
    assert [purchase[0] for purchase in read(address + option)[0]] == ["shown"]


def test_export_alters_only_what_differs_under_a_publication(database, from_files):
    def list_grants_and_indexes():
        grants = database.rows("select has_column_privilege('public', 'lists', 'article_id', 'select')")
        return grants, sorted(database.rows("select indexname::text from pg_indexes where tablename = 'lists'"))

    database.run("create publication everything for all tables")
    try:
        for _ in range(2):
            from_files.export(database.address, table="lists", with_columns="colour")
        database.run(
            "grant select (article_id) on lists to public; alter table lists add primary key (customer_id, rank);"
            "create index on lists (article_id); create view firsts as select customer_id from lists where rank = 1;"
            "alter table lists add column id bigint generated always as identity, alter column score type numeric"
        )
        before = list_grants_and_indexes()
        from_files.export(database.address, table="lists", with_columns="margin")
    finally:
        database.run("drop publication everything")
    assert list_grants_and_indexes() == before
    assert database.rows("select count(id), count(score), max(margin) from lists") == [(160 * 12, 160 * 12, 9)]

    with pytest.raises(hmrec.HmrecError, match="has 1 lists, and the table lists has 160"):
        from_files.export(database.address, table="lists", where="customer_id = 'c001'")
    assert database.rows("select count(*) from firsts") == [(160,)]


def test_lift_reads_an_exported_table(database, from_files, data):
    from_files.export(database.address, table="mail", holdout=0.3)
    from_files.export("mail.csv", holdout=0.3)
    project = hmrec.Project(data, cutoff="2024-03-04")
    assert project.lift(f"{database.address}#public.mail").to_dict() == project.lift("mail.csv").to_dict()
    completed = run_cli(f"lift {database.address} {data} --cutoff 2024-03-04", status=2)
    assert "#TABLE" in completed.output and PASSWORD not in completed.output
