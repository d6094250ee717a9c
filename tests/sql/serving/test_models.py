"""Each serving model, on a few rows. Lists have three slots."""

PROMOTION = {"rules": {"promote": {"rich": {"where": "margin > 3", "count": 1}}}}


def test_allowed_scores_drop_what_is_excluded_ineligible_or_not_a_number(rows):
    assert rows(
        "allowed_scores",
        ranker="customer article score: 7 1 0.5 | 7 2 0.5 | 7 3 0.5 | 7 4 float('nan') | 8 1 0.5",
        customers="customer: 7",
        excluded_pairs="customer article: 7 2",
        eligible_articles="article: 1 | 2 | 4",
    ) == [(7, 1, 0.5, "ranker")]


def test_article_rules_name_the_first_rule_that_removes_an_article(rows):
    assert rows(
        "article_rules",
        "article, removed_by",
        settings={"rules.where": "margin > 3"},
        rule_articles="setting article: 'rules.deny' 1",
        rule_columns="article article_id margin launch: 1 'a' 1 None | 2 'b' 1 None | 3 'c' None None | "
        "4 'd' 4 date(2024,2,7) | 5 'e' 4 None | 6 'f' 4 date(2024,2,8)",
        inactive_articles="article: 5",
    ) == [
        (1, "rules.deny"),
        (2, "rules.where"),
        (3, "rules.where"),
        (4, None),
        (5, "the catalogue's status"),
        (6, "its launch date"),
    ]


def test_article_vectors_are_the_recipes(rows):
    inputs = {"itemcf_vectors": "article vector: 1 [0.5,1.0]"}
    assert rows("article_vectors", settings={"recipe": "itemcf"}, **inputs) == [(1, [0.5, 1])]


def test_eligible_articles(rows):
    assert rows("eligible_articles", article_rules="article removed_by: 1 None | 2 'rules.deny'") == [(1,)]


def test_excluded_pairs(rows):
    assert rows(
        "excluded_pairs",
        settings={"rules.exclude_bought": 5},
        customers="customer: 7",
        customer_history="customer article age: 7 1 5 | 7 1 2 | 7 2 6",
        returned_pairs="customer article: 7 3 | 8 3",
        sent_pairs="customer article: 7 4 | 8 4",
    ) == [(7, 1, "rules.exclude_bought"), (7, 3, "rules.exclude_returned"), (7, 4, "rules.exclude_sent")]


def test_list_changes(rows):
    assert rows(
        "list_changes",
        previous_lists="customer_id rank article_id: 'ann' 1 'a' | 'ann' 2 'b' | 'bob' 1 'a'",
        customer_codes="customer customer_id: 0 'ann' | 1 'cy' | 2 'di'",
        recommendations="customer rank article: -1 1 1 | 0 1 1 | 0 2 3 | 1 1 1",
        article_codes="article article_id: 1 'a' | 3 'c'",
    ) == [(2, 1, 1, 0.5, 0)]


def test_list_summary_leaves_out_the_cold_start_list(rows):
    assert rows(
        "list_summary",
        recommendations="customer rank article source: -1 1 9 'refill' | 0 1 1 'x' | 0 2 2 'refill' | 1 1 1 'x'",
    ) == [(2, 3, 2, 0.333)]


def test_promoted_articles_are_eligible(rows):
    assert rows(
        "promoted_articles",
        settings=PROMOTION,
        rule_columns="article margin: 1 4 | 2 3 | 3 5",
        eligible_articles="article: 1 | 2",
    ) == [(1, 1)]


def test_ranked_lists_are_shaped_only_under_a_cap_or_promotion(rows):
    lists = "customer rank article score source: 7 1 5 0.5 'x'"
    assert rows("ranked_lists", top_k_lists=lists) == [(7, 1, 5, 0.5, "x")]
    assert rows("ranked_lists", settings=PROMOTION, constrained_lists=lists) == [(7, 1, 5, 0.5, "x")]


def test_recommendations_are_everybodys_ranked_lists(rows):
    assert rows("recommendations", ranked_lists="customer rank article: 7 1 5") == [(7, 1, 5)]


def test_refill_goes_by_popularity_then_all_sales_then_expected_demand_then_id(rows):
    assert rows(
        "refill",
        "position, article, score",
        eligible_articles="article: 1 | 2 | 3 | 4 | 5 | 6",
        article_rules="article article_id: 1 'e' | 2 'd' | 3 'c' | 4 'b' | 5 'a' | 6 'f'",
        sale_order="article sale_order: 1 1 | 2 2 | 3 3",
        popularity="article popularity: 3 0.1",
        article_totals="article purchases: 1 5 | 2 9 | 3 1",
        unsold_demand="article demand: 6 0.1",
    ) == [(1, 3, -1), (2, 2, -2), (3, 1, -3), (4, 6, -4), (5, 5, -5), (6, 4, -6)]


def test_returned_pairs_are_returned_in_full_and_not_bought_again(rows):
    assert rows(
        "returned_pairs",
        returns="customer article quantity is_refunded_line time line: "
        "7 1 2 False 5 5 | 7 2 1 False 5 6 | 7 3 9 False 5 7 | 7 4 1 True 5 8 | 7 5 1 True 5 9",
        history="customer article quantity time line: 7 1 2 1 1 | 7 2 2 1 2 | 7 3 1 6 10 | 7 5 1 1 3",
    ) == [(7, 1), (7, 4)]


def test_rule_articles_find_an_id_that_lost_its_zeros(rows, tmp_path):
    (tmp_path / "deny.txt").write_text("hat\n12\nnone\n")
    assert rows(
        "rule_articles",
        "given_id, article",
        settings={"rules.deny": "deny.txt"},
        article_codes="article article_id: 1 'hat' | 2 '0012'",
        article_numbers="article number: 2 '12'",
    ) == [("12", 2), ("hat", 1), ("none", None)]


def test_rule_columns_add_days_on_sale_and_the_price_that_a_rule_reads(rows):
    assert rows(
        "rule_columns",
        "article_id, days_on_sale, price",
        settings={"rules.where": "price < 5"},
        known_articles="article article_id: 1 'a' | 2 'b'",
        catalogue="article: 1 | 2",
        articles="article days_on_sale: 1 30",
        article_prices="article price: 1 4.95",
    ) == [("a", 30, 4.95), ("b", 0, None)]


def test_searched_articles(rows):
    inputs = {"eligible_articles": "article: 1 | 2", "promoted_articles": "pool article: 1 2"}
    assert rows("searched_articles", **inputs) == [(0, 1), (0, 2), (1, 2)]


def test_sent_pairs_include_the_control_group(rows, tmp_path):
    (tmp_path / "sent.csv").write_text("customer_id,rank,article_id,is_holdout\nann,1,hat,false\nbob,1,hat,true\n")
    assert rows(
        "sent_pairs",
        settings={"rules.exclude_sent": ["sent.csv"]},
        customer_codes="customer customer_id: 7 'ann' | 8 'bob'",
        customer_numbers="customer number: 9 '9'",
        article_codes="article article_id: 1 'hat'",
        article_numbers="article number: 9 '9'",
    ) == [(7, 1), (8, 1)]


def test_list_checksum_depends_on_ids_and_ranks_and_not_on_codes(rows):
    def compute_checksum(lists, articles):
        return rows(
            "list_checksum",
            recommendations=f"customer rank article: {lists}",
            customer_codes="customer customer_id: 7 'ann'",
            article_codes=f"article article_id: {articles}",
        )

    checksum = compute_checksum("7 1 1 | 7 2 2", "1 'hat' | 2 'cap'")
    assert checksum == compute_checksum("7 1 2 | 7 2 1", "1 'cap' | 2 'hat'")
    assert checksum != compute_checksum("7 1 2 | 7 2 1", "1 'hat' | 2 'cap'")
