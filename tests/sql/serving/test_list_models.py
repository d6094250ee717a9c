"""The serving models that select and rank a list, each on a few rows. Lists have three slots."""

import pytest

PROMOTION = {"rules.promote.rich.where": "margin > 3"}
REFILL = "article position score source: " + " | ".join(f"{n} {n} {-n}.0 'refill'" for n in range(1, 6))
POOLS = "pool next_pool name slots ranks batch_size: 1 0 'rich' 1 [1] 4 | 0 None None 3 [] 8"


@pytest.mark.parametrize(
    ("has_refill", "expected"),
    [(True, [(7, 1, 2), (7, 2, 3), (7, 3, 4), (8, 1, 1), (8, 2, 2), (8, 3, 3)]), (False, [(7, 1, 2)])],
)
def test_top_k_lists_are_filled_up_from_the_refill(rows, has_refill, expected):
    lists = rows(
        "top_k_lists",
        "customer, rank, article",
        settings={"rules.refill": has_refill},
        allowed_scores="customer article score source: 7 2 0.5 'x'",
        customers="customer: 7 | 8",
        refill=REFILL,
        excluded_pairs="customer article: 7 1",
    )
    assert lists == expected


@pytest.mark.parametrize("score", [0.0, -2.0, 1.0, 2.0**-149, 2.0**127])
def test_top_k_lists_break_ties_by_article_and_keep_the_score(rows, score):
    articles = [2**26 - 1, 0, 2**26 - 2, 5]
    assert rows(
        "top_k_lists",
        f"rank, article, score::double = {score}::double, source",
        allowed_scores="customer article score source: " + " | ".join(f"7 {n} {score} 's{n % 2}'" for n in articles),
        customers="customer: 7",
        refill=REFILL,
        excluded_pairs="customer article:",
    ) == [(1, 0, True, "s0"), (2, 5, True, "s1"), (3, 2**26 - 2, True, "s0")]


def test_group_members_split_a_cell_but_not_a_name_or_a_number(rows):
    assert rows(
        "group_members",
        "list(article order by article) over (partition by group_code), capped_column",
        settings={"rules.max_per": {"category": 1, "name": 1}},
        eligible_articles="article: 1 | 2 | 3 | 4",
        catalogue="article category name: 0 'a' None | 1 'a,b' 'x,y' | 2 'b' 'x' | 3 '1,5' None | 4 None None",
    ) == sorted([([1], "category"), *[([1, 2], "category")] * 2, ([3], "category"), ([1], "name"), ([2], "name")])


def test_article_boosts_are_positive_and_neutral_where_unknown(rows):
    assert rows(
        "article_boosts",
        "article, factor, factor > 0",
        settings={"rules.boost": "margin"},
        rule_columns="article margin: 1 2.5 | 2 None | 3 -4.0",
    ) == [(1, 2.5, True), (2, 1, True), (3, 0, True)]


@pytest.mark.parametrize("recipe", ["ranker", "itemcf"])
def test_boost_raises_scores_of_either_sign(rows, recipe):
    assert rows(
        "allowed_scores",
        "article, score",
        settings={"rules.boost": "margin", "recipe": recipe},
        customers="customer: 7",
        excluded_pairs="customer article:",
        eligible_articles="article: 1 | 2",
        article_boosts="article factor: 1 2.0 | 2 2.0",
        **{recipe: "customer article score: 7 1 3.0 | 7 2 -3.0"},
    ) == [(1, 6), (2, -1.5)]


def test_list_pools_end_with_all_articles(rows):
    pools = rows(
        "list_pools",
        "pool, next_pool, name, slots, search_depth",
        settings={**PROMOTION, "rules.promote.rich.ranks": "1,3"},
    )
    assert pools == [(0, None, None, 3, 3), (1, 0, "rich", 2, 3)]


def test_pool_scores_repeat_a_promoted_article(rows):
    assert rows(
        "pool_scores",
        "article, pool",
        allowed_scores="customer article: 7 1 | 7 2",
        searched_articles="pool article: 0 1 | 0 2 | 1 2",
    ) == [(1, 0), (2, 0), (2, 1)]


def test_list_owners_share_a_list_within_a_class(rows):
    assert rows(
        "list_owners",
        "customer, owner",
        pool_scores="customer article pool score source: 1 8 0 0.5 'a' | 7 8 0 0.5 'a' | 8 8 0 0.4 'a' | 2 8 0 0.5 'a'",
        excluded_pairs="customer: 2",
        repeat_groups="customer: 3",
        customer_classes="customer customer_class: 1 1 | 2 1 | 3 1 | 4 1 | 5 1 | 6 6 | 7 1 | 8 1",
    ) == [(1, 1), (2, 2), (3, 3), (4, 4), (5, 4), (6, 6), (7, 1), (8, 8)]


def test_refill_queues_set_a_large_group_apart(rows):
    articles = range(1, 10)
    assert rows(
        "refill_queues",
        "distinct queue, large_groups, queue_length",
        refill="article position source: " + " | ".join(f"{n} {n} 'refill'" for n in articles),
        searched_articles="pool article: " + " | ".join(f"0 {n}" for n in articles),
        article_classes="article article_class: " + " | ".join(f"{n} 1" for n in articles),
        group_members="article group_code: " + " | ".join(f"{n} {1 + (n > 2)}" for n in articles),
    ) == [(1, [], 2), (3, [2], 7)]


def test_selected_articles_keep_a_cap_and_reach_into_the_refill(rows):
    assert rows(
        "selected_articles",
        "article, pool",
        settings=PROMOTION,
        list_owners="customer customer_class owner: 7 0 7",
        list_pools=POOLS,
        pool_scores="customer pool article score: 7 0 1 0.9 | 7 0 2 0.8 | 7 0 5 0.1 | 7 1 5 0.1",
        group_members="article group_code cap: 1 1 1 | 2 1 1",
        promoted_articles="pool article: 1 5",
        allowed_classes="pool customer_class article_class: 0 0 0",
        refill_queues="pool article_class large_groups queue queue_length queue_index position article: "
        + " | ".join(f"0 0 [9] 1 4 {n} {n} {n}" for n in range(1, 5)),
        excluded_pairs="customer article: 7 3",
    ) == [(1, 0), (4, 0), (5, 1)]


@pytest.mark.parametrize(("ranks", "expected"), [([], [2, 5, 1]), ([1], [5, 2, 1])])
def test_constrained_lists_rank_by_score_unless_a_promotion_sets_ranks(rows, ranks, expected):
    sources = {1: "refill", 2: "x", 5: "rich"}
    assert rows(
        "constrained_lists",
        "rank, article, source",
        settings={**PROMOTION, "rules.promote.rich.ranks": ranks},
        selected_articles="customer article pool: 7 5 1 | 7 2 0 | 7 1 0",
        list_pools=POOLS,
        refill=REFILL,
        pool_scores="customer pool article score source: 7 0 2 0.8 'x' | 7 0 5 0.1 'x' | 7 1 5 0.1 'x'",
        list_owners="customer owner: 7 7",
    ) == [(rank, article, sources[article]) for rank, article in enumerate(expected, 1)]


def test_article_status_distinguishes_capped_from_ranked_lower(rows):
    assert rows(
        "article_status",
        "article, rank, recipe_rank, removed_by, is_capped",
        settings={"k": 2, "rules.max_per.category": 1},
        allowed_scores="article score: 1 4.0 | 2 3.0 | 3 2.0 | 4 1.0",
        ranker_scores="article: 1 | 2 | 3 | 4",
        refill=REFILL,
        ranked_lists="article rank score source: 1 1 4.0 'x' | 3 2 2.0 'x'",
        article_codes="article article_id: 2 'b' | 3 'c' | 4 'd' | 5 'e'",
        catalogue="article name: 2 'B' | 3 'C' | 4 'D' | 5 'E'",
        removed_articles="article removed_by: 5 'rules.deny'",
    ) == [
        (2, None, 2, None, True),
        (3, 2, 3, None, False),
        (4, None, 4, None, False),
        (5, None, None, "rules.deny", None),
    ]


def test_audited_customers_mark_short_lists(rows):
    assert rows(
        "audited_customers",
        "customer, is_short",
        everybody="customer purchases: 7 1 | 8 1 | 9 0",
        recommendations="customer rank: 7 3 | 8 2",
    ) == [(7, False), (8, True), (9, True)]


def test_list_violations_find_each_kind(rows):
    assert rows(
        "list_violations",
        customers="customer is_short: 1 False | 2 False | 3 False | 4 True | 5 True",
        recommendations="customer article: 1 1 | 2 1 | 2 2 | 3 3 | 3 3 | 4 1 | 5 1 | 5 3",
        eligible_articles="article: 1 | 2 | 3",
        excluded_pairs="customer article removed_by: 1 1 'rules.exclude_sent'",
        group_members="article group_code cap capped_column: 1 1 1 'colour' | 2 1 1 'colour'",
    ) == [(1, "rules.exclude_sent"), (2, "rules.max_per.colour"), (3, None), (4, None)]
