"""The ranker's own models, on a few rows. The cut-off is 2024-02-01."""

from datetime import date

import pytest


@pytest.mark.parametrize(("purchases_before_grid", "expected"), [(20, date(2024, 1, 8)), (19, date(2024, 1, 18))])
def test_base_period_is_on_the_grid_unless_that_loses_a_third_of_the_purchases(rows, purchases_before_grid, expected):
    assert rows(
        "base_period",
        "cutoff",
        training_periods="cutoff: date(2024,1,18) | date(2024,1,25)",
        daily_purchases=f"day purchases: date(2023,12,1) {purchases_before_grid} | date(2024,1,17) 10 | "
        "date(2024,1,20) 99",
    ) == [(expected,)]


def test_tower_budget_grows_with_effort_and_shrinks_with_repeats(rows):
    assert rows(
        "tower_budget",
        "factor, base_sample_count",
        settings={"ranker.effort": 4},
        recent_pairs="days: 1 | 3",
        shop_profile="purchases: 100",
    ) == [(0.125, 150)]


@pytest.mark.parametrize(
    ("first_time_share", "expected"),
    [(0.9, [(1, 2, 1), (1, 3, 0.75), (2, 1, 0.6), (2, 3, 1), (3, 1, 0.45), (3, 2, 0.6)]), (0.5, [])],
)
def test_article_successors_weigh_distance_and_order_where_repeats_are_rare(rows, first_time_share, expected):
    assert expected == rows(
        "article_successors",
        "article, next_article, strength * sqrt(6)",
        history="customer article time line: 7 1 1 1 | 7 2 2 2 | 7 1 3 3 | 7 3 4 4",
        tower_budget=f"first_time_share: {first_time_share}",
        shop_profile="purchases: 4",
    )


def test_candidates_merge_the_sources_and_name_the_best(rows):
    best_sellers, bought_before = 1, 2
    assert rows(
        "candidates",
        "article, best_sellers_rank, bought_before_rank, rank_sum, source::varchar",
        source_candidates="customer article source_number score rank: "
        f"7 1 {best_sellers} 0.5 3 | 7 1 {bought_before} 0.5 2 | 7 2 {best_sellers} 0.9 2 | 7 3 None 0.1 None",
    ) == [(1, 3, 2, 0.45, "bought_before"), (2, 2, None, 0.25, "best_sellers"), (3, None, None, 0, None)]


@pytest.mark.parametrize(("breadth", "expected"), [(0.4, [4, 5, 6, 7, 8]), (1, [1, 2, 3, 4, 5, 6, 7, 8])])
def test_large_shop_stores_only_the_best_scores(rows, breadth, expected):
    assert rows(
        "ranker",
        "article",
        ranker_scores="customer article score source: " + " | ".join(f"7 {n} {n / 10} 'any'" for n in range(1, 9)),
        shop_profile=f"breadth: {breadth}",
        customer_article="customer article interest: 7 9 1.0",
        ranker_trees="model: 'trees'",
        lapsed_scores="customer article score source:",
    ) == [(article,) for article in expected]


@pytest.mark.parametrize(
    ("breadth", "effort", "expected"), [(0.3, 1, (True, 182)), (0.3, 2, (True, 362)), (1, 1, (False, 5e5))]
)
def test_ranking_window_limits_a_large_shop_and_grows_with_effort(rows, breadth, effort, expected):
    assert [expected] == rows(
        "ranking_window",
        "is_limited, days",
        settings={"ranker.effort": effort},
        shop_profile=f"breadth idle_days: {breadth} 2",
    )


def test_customer_breadth_has_those_with_a_recent_purchase_or_event(rows):
    assert rows(
        "customer_breadth",
        "customer",
        customers="customer customer_age segment: 1 20 'a' | 2 20 'a' | 3 20 'a' | 4 20 'a'",
        ranker_profiles="customer age: 1 90 | 2 91 | 3 200",
        events="customer age: 3 5",
        ranking_window="is_limited days: True 90",
        shop_profile="breadth: 0.3",
    ) == [(1,), (3,)]


def test_lapsed_scores_add_the_odds_of_own_articles_that_still_sell(rows):
    assert rows(
        "lapsed_scores",
        ranker_nearest="customer article score: 7 1 0.0 | 7 2 0.0 | 8 1 0.0",
        customer_breadth="customer: 8",
        ranker_profiles="customer article age: 7 2 200 | 7 2 200 | 7 2 300 | 7 3 200 | 7 4 200 | 8 3 1",
        selling_articles="article demand: 1 0.5 | 2 0.01 | 3 0.04",
    ) == [(7, 1, 0.5, "learned_neighbours"), (7, 2, 0.75, "bought_before"), (7, 3, 0.8, "bought_before")]


@pytest.mark.parametrize(("breadth", "expected"), [(0.3, (1000, 3)), (1, (1002, 1))])
def test_large_shop_searches_a_promotions_top_sellers(rows, breadth, expected):
    articles = range(1, 1003)
    assert [expected] == rows(
        "ranker_pools",
        "count(*), min(article)",
        shop_profile=f"breadth: {breadth}",
        active_articles="article is_top_seller:",
        promoted_articles="pool article: " + " | ".join(f"1 {article}" for article in articles),
        known_articles="article article_id: " + " | ".join(f"{article} 'a{article}'" for article in articles),
        article_demand="article demand: " + " | ".join(f"{article} {article / 1e6}" for article in articles),
        unsold_demand="article demand:",
        article_channels="article channel_bias:",
    )


def test_search_pools_carry_the_channel_bias(rows):
    assert rows(
        "ranker_pools",
        "article, channel_bias",
        shop_profile="breadth: 1",
        active_articles="article is_top_seller: 1 True | 2 True",
        promoted_articles="pool article:",
        known_articles="article article_id: 1 'a' | 2 'b'",
        article_demand="article demand: 1 0.5 | 2 0.5",
        unsold_demand="article demand:",
        article_channels="article channel_bias: 1 0.5",
    ) == [(1, 0.5), (2, 0)]


@pytest.mark.parametrize(("effort", "customer_count", "expected"), [(4, 200_000, 0.6), (100, 200_000, 0.9), (4, 9, 1)])
def test_breadth_of_a_large_shop_grows_with_effort(rows, effort, customer_count, expected):
    assert rows(
        "shop_profile",
        "breadth",
        settings={"ranker.effort": effort},
        daily_purchases="day purchases later: date(2024,1,31) 5 0",
        purchase_totals="customer: " + "1 |" * customer_count,
    ) == [(expected,)]
