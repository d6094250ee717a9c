"""An export to a SQLite table changes only what differs, and erases what it replaces."""

import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from shops import run_cli

import hmrec

USER_OBJECTS = """
create table inserted (article_id);
create index by_article on lists (article_id, rank);
create index by_colour on lists (colour);
create view firsts as select customer_id from lists where rank = 1;
create trigger on_insert after insert on lists begin insert into inserted values (new.article_id); end;
alter table lists add column shop text default 'north';
"""


@pytest.fixture
def site():
    with closing(sqlite3.connect("site.sqlite", isolation_level=None)) as connection:
        yield connection


def list_objects(connection):
    return {name for (name,) in connection.execute("select name from sqlite_master")}


def test_indexes_triggers_views_and_the_users_columns_stay(earlier_build, site):
    earlier_build.export("site.sqlite", table="lists", with_columns="colour")
    site.executescript(USER_OBJECTS)
    before = list_objects(site)
    for columns, lost in (("colour", set()), ("colour,margin", set()), ("margin", {"by_colour"})):
        site.execute("delete from inserted")
        earlier_build.export("site.sqlite", table="lists", with_columns=columns)
        assert list_objects(site) == before - lost
        counts = "select count(*), max(shop), (select count(*) from inserted), (select count(*) from firsts) from lists"
        assert site.execute(counts).fetchall() == [(160 * 12, "north", 160 * 12, 160)]


def test_column_that_changes_type_keeps_its_index_and_view(earlier_build, site):
    earlier_build.export("site.sqlite", table="codes", rows=earlier_build.sql("select 7 as code"))
    site.executescript("create unique index by_code on codes (code); create view shown as select code from codes")
    earlier_build.export("site.sqlite", table="codes", rows=earlier_build.sql("select '007' as code"))
    with pytest.raises(hmrec.HmrecError, match="The view shown reads a column"):
        earlier_build.export("site.sqlite", table="codes", rows=earlier_build.sql("select 1 as other"))
    assert site.execute("select * from shown").fetchall() == [("007",)]
    assert "by_code" in list_objects(site)


def test_table_that_would_lose_its_customers_is_left_unchanged(shop, site):
    def count_customers():
        return site.execute("select count(distinct customer_id) from lists").fetchall()[0][0]

    shop.build().export("site.sqlite", table="lists")
    shop.result.export("site.sqlite", "wide", table="lists", where="customer_id < 'c140'")
    sample = shop.build(sample=0.1)
    assert "--max-shrink 1" in run_cli("export site.sqlite --table lists", status=1).stderr
    with pytest.raises(hmrec.HmrecError, match="has 0 lists, and the table lists has 140"):
        sample.export("site.sqlite", table="lists", where="false", max_shrink=0.99)
    assert count_customers() == 140
    run_cli("export site.sqlite --table lists --max-shrink 100%")
    assert count_customers() == sample.run["lists"]["customers"]


@pytest.mark.parametrize("journal_mode", ["delete", "wal"])
def test_replaced_customer_leaves_no_bytes(earlier_build, site, journal_mode):
    site.executescript(f"pragma journal_mode = {journal_mode}; pragma secure_delete = off")
    earlier_build.export("site.sqlite", table="lists")
    site.executescript(  # free pages with old rows, as 0.2.0 left them
        "create index by_name on lists (name, customer_id); create table old as select * from lists, "
        "(select 1 union select 2 union select 3); drop table old"
    )
    earlier_build.export("site.sqlite", table="lists", where="customer_id <> 'c077'")
    stored = b"".join(path.read_bytes() for path in Path().glob("site.sqlite*"))
    assert b"c078" in stored and b"c077" not in stored
