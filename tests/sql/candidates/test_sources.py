"""Each candidate source, on a few rows."""


def test_best_sellers_lean_toward_what_a_segment_buys(rows):
    assert rows(
        "best_sellers",
        "segment, article, score * 3002",
        active_articles="article demand: 1 0.75 | 2 0.25",
        recent_sales="customer article age: 7 2 1 | 7 2 2 | 7 2 2 | 7 1 8",
        known_customers="customer segment: 7 'young'",
        segments="segment: 'young' | 'old'",
        shop_profile="recent_days breadth: 7 1.0",
    ) == [("old", 1, 2251.5), ("old", 2, 750.5), ("young", 1, 2250), ("young", 2, 752)]


def test_bought_before_proposes_own_articles_that_still_sell(rows):
    assert rows(
        "bought_before",
        customer_article="customer article interest: 7 1 3.0 | 7 2 1.0 | 7 3 9.0",
        selling_articles="article demand: 1 1/32 | 2 1.0",
    ) == [(7, 1, 1.5), (7, 2, 1)]


def test_bought_next_proposes_the_successors(rows):
    assert rows("bought_next", customer_successors="customer article successor_score: 7 1 0.5") == [(7, 1, 0.5)]


def test_learned_neighbours_leave_out_the_promotions_pools_and_lapsed_customers(rows):
    assert rows(
        "learned_neighbours",
        ranker_nearest="customer article score pool: 7 1 2.5 0 | 7 2 3.5 1 | 8 1 2.5 0",
        customer_breadth="customer: 7",
    ) == [(7, 1, 2.5)]


def test_other_colours_are_the_active_articles_of_the_customers_products(rows):
    assert rows(
        "other_colours",
        active_articles="article product demand: 1 1 0.25 | 2 1 0.04 | 3 3 0.5",
        customer_product="customer product product_interest: 7 1 2.0",
    ) == [(7, 1, 1), (7, 2, 0.4)]


def test_recently_viewed_counts_a_cart_as_four_views(rows):
    assert rows(
        "recently_viewed",
        customer_events="customer article view_interest cart_interest events_since: 7 1 1.0 0.0 14 | 7 2 0.0 1.0 14",
    ) == [(7, 1, 0.5), (7, 2, 2)]
