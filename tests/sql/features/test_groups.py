"""Each feature group, on a few rows."""

import pytest


def test_article_baskets(rows):
    assert rows(
        "article_baskets",
        "article, main_channel_demand, other_channel_demand, small_basket_demand, usual_lines, usual_basket",
        recent_sales="customer article age channel: "
        "7 1 1 'web' | 7 1 1 'web' | 7 2 1 'web' | 8 2 2 'shop' | 9 1 15 'shop'",
        main_channel="channel: 'web'",
        shop_profile="recent_days: 7",
    ) == [(1, 0.5, 0, 0.333, 2, 2), (2, 0.5, 1, 0.667, 1, 1.5)]


@pytest.mark.parametrize(
    ("other_channel", "expected"), [("shop", [(1, 0.932), (2, -0.932)]), ("web", [(1, None), (2, None)])]
)
def test_article_channels(rows, other_channel, expected):
    assert expected == rows(
        "article_channels",
        recent_sales=f"article age channel: 1 1 'web' | 2 1 '{other_channel}' | 3 15 'web'",
        main_channel="channel: 'web'",
        shop_profile="recent_days: 7",
    )


@pytest.mark.parametrize(("share", "expected"), [(0.5, [(7, 0.3), (8, 0), (9, -0.3)]), (1, [])])
def test_customer_channels(rows, share, expected):
    assert expected == rows(
        "customer_channels",
        customer_history="customer channel: 7 'web' | 8 'web' | 8 'shop' | 9 'shop'",
        channel_mix=f"channel share: 'web' {share}",
    )


def test_article_launch(rows):
    assert rows("article_launch", unsold_demand="article demand days_to_launch: 1 0.25 3") == [(1, 0.25, 3)]


def test_article_repeats(rows):
    assert rows(
        "article_repeats",
        recent_pairs="customer article age first_age days: 7 1 1 4 2 | 8 2 2 2 1",
        recent_sales="customer article age: 7 1 1 | 7 1 4 | 8 2 2",
        shop_profile="idle_days: 0",
    ) == [(1, 0.183, 3, 0.275, 0.333), (2, 0.017, None, None, 0.667)]


def test_article_sales(rows):
    assert rows(
        "article_sales",
        "article, sales_1d, all_sales, article_price, discount, price_ratio, article_channel, buyers_age, trend, "
        "category_trend, product_demand, department_demand",
        recent_sales="customer article age price channel: 7 1 3 5.0 'web' | 8 1 12 15.0 'shop' | None 2 4 2.0 'web'",
        shop_profile="idle_days: 2",
        main_channel="channel: 'web'",
        known_customers="customer customer_age: 7 20.0 | 8 40.0",
        article_demand="article demand: 1 0.6 | 2 0.4",
        article_attributes="article purchases full_price product category department: 1 3 20.0 1 1 1 | 2 1 2.0 2 1 1",
    ) == [
        (1, 1, 0.75, 5, 0.5, 0.25, 0.5, 30, 0.333, 0.429, 0.6, 1),
        (2, 0, 0.25, 2, 1, 1, 1, None, 0.4, 0.429, 0.4, 1),
    ]


def test_customer_article(rows):
    assert rows(
        "customer_article",
        "article, days_since_bought, times_bought, last_quantity, interest, spend_share, gaps_since_bought",
        customer_visits="customer age visits_since weight long_weight spend: 7 1 0 1e6 1e6 10.0 | 7 4 1 5e5 1e6 8.0",
        customer_purchases="customer article age quantity spend: 7 1 1 1 5.0 | 7 1 1 1 5.0 | 7 1 4 6 4.0 | 7 2 4 1 4.0",
        selling_articles="article: 1",
    ) == [(1, 1, 2, 2, 1.5, 0.5, 0.333)]


def test_customer_department(rows):
    assert rows(
        "customer_department", customer_purchases="customer department weight: 7 1 100 | 7 1 50 | 7 2 50 | 8 2 10"
    ) == [(7, 1, 0.75), (7, 2, 0.25), (8, 2, 1)]


def test_customer_events(rows):
    assert rows(
        "customer_events",
        events="customer article kind age time line: "
        "7 1 'view' 2 8 1 | 7 1 'view' 4 6 2 | 7 2 'cart' 1 9 3 | 7 3 'view' 91 0 4 | 8 1 'view' 1 9 5",
        customers="customer: 7",
    ) == [(7, 1, 2, 0.75, 0, 1), (7, 2, 1, 0, 1, 0)]


def test_customer_habits(rows):
    assert rows(
        "customer_habits",
        customer_visits="customer age articles prices price_ratios in_main_channel weight log_days_on_sale: "
        "7 2 1 4.0 1.0 1 1000 2.0 | 7 9 3 8.0 1.0 0 1000 6.0",
        customer_article="customer times_bought: 7 2 | 7 1 | 7 1",
    ) == [(7, 2, 2, 2, 3, 0.5, 0.25, 2, 0.25)]


def test_customer_product(rows):
    assert rows(
        "customer_product",
        customer_purchases="customer product age weight price in_main_channel: "
        "7 1 7 500000 9.0 1 | 7 1 70 250000 6.0 0 | 7 2 1 1000000 1.0 1",
        active_articles="product: 1",
    ) == [(7, 1, 7, 0.75, 0.368, 9, 0.5)]


def test_customer_successors_weigh_the_latest_purchase_most(rows):
    assert rows(
        "customer_successors",
        customer_history="customer article time line: 7 1 5 1 | 7 2 6 2",
        article_successors="article next_article strength: 1 5 0.5 | 1 6 0.2 | 2 5 0.4",
    ) == [(7, 5, 0.65, 2), (7, 6, 0.1, 1)]


def test_learned_best(rows):
    assert rows("learned_best", ranker_nearest="customer score pool rank: 7 1.0 0 2 | 7 2.0 0 1 | 7 3.0 1 1") == [
        (7, 2)
    ]


def test_learned_match(rows):
    assert rows(
        "learned_match",
        "learned_match, last_visit_match, nearest_match",
        ranker_matches="customer article cosine last_cosine best_cosine: 7 1 0.1 0.2 0.3",
    ) == [(0.1, 0.2, 0.3)]
