"""The serving models behind the rules about customers, each on a few rows."""

BY_AGE = {"rules.where": "margin < customer.age"}
WITHIN = {"rules.within_bought": "category"}
BY_PRODUCT = {"rules.bought_by": "product"}


def test_condition_customers_share_a_key_by_the_named_columns(rows):
    assert rows(
        "condition_customers",
        "customer, customer_key",
        settings=BY_AGE,
        customer_details="customer age town: 1 30 'a' | 2 30 'b' | 3 40 'a' | 4 None 'a'",
    ) == [(-1, -1), (1, 1), (2, 1), (3, 3), (4, -1)]


def test_condition_articles_share_a_key_by_the_named_columns(rows):
    articles = "article name margin: 1 'a' 3 | 2 'b' 3 | 3 'a' 4"
    assert rows("condition_articles", settings=BY_AGE, rule_columns=articles) == [(1, 1), (2, 1), (3, 3)]


def test_condition_matches_need_rules_where_for_a_promotion_too(rows):
    assert rows(
        "condition_matches",
        "customer_key, article_key, pool",
        settings={**BY_AGE, "rules.promote.young.where": "customer.age < 35"},
        condition_customers="customer customer_key attributes: 1 1 {'age':30} | 2 1 {'age':30} | 3 3 {'age':40}",
        condition_articles="article_key: 5 | 6",
        rule_columns="article margin: 5 20 | 6 35 | 7 20",
    ) == [(1, 5, 0), (1, 5, 1), (3, 5, 0), (3, 6, 0)]


def test_condition_classes_merge_articles_with_the_same_matches(rows):
    assert rows(
        "condition_classes",
        condition_matches="customer_key article_key pool: 1 5 0 | 1 6 0 | 1 7 0 | 1 7 1",
        condition_articles="article article_key: 5 5 | 6 6 | 7 7 | 8 8",
    ) == [(5, 5, [0]), (6, 5, [0]), (7, 7, [0, 1]), (8, 8, [])]


def test_article_classes_group_by_the_set_of_values_and_by_product(rows):
    assert rows(
        "article_classes",
        "article, article_class, bought_group",
        settings=WITHIN | BY_PRODUCT,
        condition_classes="article condition_class: 1 1 | 2 1 | 3 1 | 4 4",
        catalogue="article category product: 1 'a,b' 'p' | 2 'b;a' None | 3 'a' 'p' | 4 'a' None",
    ) == [(1, 1, 1), (2, 1, 2), (3, 3, 1), (4, 4, 4)]


def test_customer_classes_group_by_bought_values(rows):
    assert rows(
        "customer_classes",
        "customer, customer_class, bought_values",
        settings=WITHIN,
        customers="customer: 7 | 8 | 9",
        customer_history="customer article: 7 1 | 7 2 | 8 3",
        article_classes="article article_class within_values: 1 1 ['a'] | 2 2 ['b'] | 3 3 ['a','b']",
        condition_customers="customer customer_key: -1 -1",
    ) == [(7, 7, ["a", "b"]), (8, 7, ["a", "b"]), (9, 9, [])]


def test_allowed_classes_do_not_limit_a_customer_without_purchases(rows):
    assert rows(
        "allowed_classes",
        "customer_class, article_class",
        settings=WITHIN,
        customer_classes="customer customer_class customer_key bought_values: 7 7 -1 ['a'] | 9 9 -1 []",
        article_classes="article article_class condition_class within_values: 1 1 1 ['a','c'] | 2 2 1 ['b']",
        condition_matches="pool customer_key article_key: 0 -1 1",
    ) == [(7, 1), (9, 1), (9, 2)]


def test_excluded_groups_hold_the_recent_purchases(rows):
    assert rows(
        "excluded_groups",
        settings={**BY_PRODUCT, "rules.exclude_bought": 5},
        customer_history="customer article age: 7 1 9 | 7 2 5 | 7 3 6",
        article_classes="article bought_group: 1 1 | 2 1 | 3 3",
    ) == [(7, 1, "rules.exclude_bought")]


def test_repeat_groups_exist_only_under_max_repeats(rows):
    tables = {"customer_history": "customer article: 7 1 | 7 2", "article_classes": "article bought_group: 1 1 | 2 1"}
    assert rows("repeat_groups", settings={"rules.max_repeats": 1}, **tables) == [(7, 1)]
    assert rows("repeat_groups", **tables) == []


def test_removed_articles_name_each_rule(rows):
    assert rows(
        "removed_articles",
        settings=WITHIN,
        article_rules="article removed_by: 1 'rules.deny' | 2 None | 3 None | 4 None | 5 None | 6 None",
        customer_classes="customer bought_values: 7 ['a']",
        article_classes="article article_class bought_group within_values: "
        "1 1 1 ['a'] | 2 1 2 ['a'] | 3 3 3 ['b'] | 4 4 4 ['a'] | 5 1 2 ['a'] | 6 1 6 ['a']",
        allowed_classes="pool article_class: 0 1",
        excluded_pairs="customer article removed_by: 7 2 'rules.exclude_bought'",
        excluded_groups="customer bought_group removed_by: 7 2 'rules.exclude_bought'",
    ) == [
        (1, "rules.deny"),
        (2, "rules.exclude_bought"),
        (3, "rules.within_bought"),
        (4, "rules.where"),
        (5, "rules.exclude_bought with rules.bought_by"),
    ]
