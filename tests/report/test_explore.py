from datetime import date


def fetch_rows(build, query):
    return build.sql(query).fetchall()


def test_totals_count_guests_but_no_returns_and_nothing_after_the_cutoff(minimal_build):
    assert fetch_rows(minimal_build, "from shop_totals") == [(date(2024, 1, 31), date(2024, 2, 12), 9, 3, 3)]
    assert fetch_rows(minimal_build, "from article_totals order by rank") == [
        ("tea", 5, 1),
        ("jam", 2, 2),
        ("bun", 2, 3),
    ]


def test_partial_weeks_and_months_are_flagged(minimal_build):
    assert fetch_rows(minimal_build, "from purchases_over_time where unit != 'day' order by all") == [
        ("month", date(2024, 1, 1), 2, False),
        ("month", date(2024, 2, 1), 7, False),
        ("week", date(2024, 1, 29), 2, False),
        ("week", date(2024, 2, 5), 4, True),
        ("week", date(2024, 2, 12), 3, False),
    ]


def test_spread_per_customer_and_per_article(minimal_build):
    assert fetch_rows(minimal_build, "from purchase_spread order by per") == [
        ("article", 3, 2, 2, 5),
        ("customer", 8 / 3, 2, 1, 5),
    ]


def test_log_bins_double(minimal_build):
    query = "select low, high, members from purchase_histogram where per = 'customer' and scale = 'log'"
    assert sorted(fetch_rows(minimal_build, query)) == [(1, 1, 1), (2, 3, 1), (4, 7, 1)]


def test_histograms_and_categories_sum_to_the_totals(full_build):
    sums = fetch_rows(full_build, "select per, sum(members) from purchase_histogram group by per, scale order by 1")
    assert sums == [("article", 36)] * 2 + [("customer", 90)] * 2
    assert fetch_rows(full_build, "select level, purchases from category_totals") == [("category", 480)] * 3


def test_repeat_share(minimal_build):
    """Each of three customers is offered tea, jam and bun. Ann has bought two of them, Bob and Cy one each."""
    assert fetch_rows(minimal_build, "from list_repeats") == [(4 / 9,)]


def test_purchased_articles_of_one_customer(minimal_build):
    assert fetch_rows(minimal_build, "from purchased_articles where customer_id = 'ann' order by all") == [
        ("ann", "jam", 1, date(2024, 2, 5)),
        ("ann", "tea", 4, date(2024, 2, 5)),
    ]
