"""Lines whose article id is blank or a placeholder."""

import pytest


def format_log(header, rows):
    return f"customer,date,qty,{header}" + "".join(f"\nc,2024-03-01,1,{row}" for row in rows)


def list_articles(shop):
    return [purchase[1] for purchase in shop.purchases]


def test_line_with_a_blank_id_takes_the_only_id_of_its_name(write, staged, directory):
    rows = [",Tee", "T1,Tee", "C1,Cap", "C2,Cap", ",Cap", ",Mug", ",Jug"]
    write(format_log("sku,description", rows))
    write("sku,name\nT1,Tee\nM1,Mug\n", "products.csv")
    shop = staged(directory)
    assert list_articles(shop) == ["T1", "T1", "C1", "C2", "Cap", "M1", "Jug"]
    assert shop.fetch_problems("ids") == ""


def test_shopify_line_takes_the_sku_that_its_product_got_later(read):
    header = "Name,Email,Created at,Lineitem quantity,Lineitem name,Lineitem sku"
    shop = read(f"{header}\n#1,a@x.se,2024-03-01,1,Tee,\n#2,b@x.se,2024-03-02,1,Tee,007")
    assert shop.fetch_table("article_codes", "article_id, first_day::varchar") == [("007", "2024-03-01")]


@pytest.mark.parametrize(("names", "expected"), [("ABC", ["1", "B", "C"]), ("ZZZ", ["0", "0", "0"])])
def test_zero_is_a_blank_id_only_if_it_has_several_names(read, names, expected):
    rows = [*(f"0,{name}" for name in names), "1,A"]
    assert list_articles(read(format_log("sku,description", rows)))[:3] == expected


def test_fuller_id_column_wins_if_no_name_identifies_a_line(read):
    rows = [f"{f'K{index % 9}' if index % 15 else ''},{100 + index % 9}" for index in range(60)]
    assert read(format_log("sku,listing_id", rows)).input_spec.columns["article"] == ("listing_id",)
