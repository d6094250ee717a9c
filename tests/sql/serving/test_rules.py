"""The rules against a plain reference, for every recipe."""

import random
from collections import Counter, defaultdict
from pathlib import Path

import pytest
from cases import mark_slow_after
from shops import (
    ARTICLES,
    CUSTOMERS,
    FAST_SETTINGS,
    LOG,
    LOG_CUTOFF,
    TRAINED_MODELS,
    collect_lists,
    fetch_column,
    get_preferred_category,
    list_computed_nodes,
    run_cli,
    write_csv,
    write_orders,
)

import hmrec

K = 4


def generate_rules(seed: int) -> tuple[dict, set[str]]:
    """Return random rules and the eligible articles. Each rule is on for some of any three seeds."""
    rng, rules, eligible = random.Random(seed), {}, set(ARTICLES)
    if seed % 3 != 0:
        allowed = rng.sample(sorted(ARTICLES), 45)
        Path("allow.csv").write_text("\n".join(["article_id", *allowed]))
        rules["allow"], eligible = "allow.csv", set(allowed)
    if seed % 3 != 1:
        denied = rng.sample(sorted(ARTICLES), 8)
        Path("deny.txt").write_text("\n".join(denied))
        rules |= {"deny": "deny.txt", "where": "margin > 0"}
        eligible = {article for article in eligible - set(denied) if ARTICLES[article]["margin"] > 0}
    rules["exclude_bought"] = [False, True, rng.randint(5, 20)][seed % 3]
    rules["max_per"] = [{"product": 1}, {}, {"colour": 2, "category": 3}][seed % 3]
    return rules, eligible


def list_excluded(rules: dict) -> dict[str, set[str]]:
    days = 10_000 if rules["exclude_bought"] is True else int(rules["exclude_bought"])
    bought = defaultdict(set)
    for customer, article, day in LOG:
        if (LOG_CUTOFF - day).days <= days:
            bought[customer].add(article)
    return bought


def apply_caps(articles: list[str], caps: dict[str, int]) -> list[str]:
    retained: list[str] = []
    for article in dict.fromkeys(articles):
        group_sizes = {
            name: sum(ARTICLES[member][name] == ARTICLES[article][name] for member in retained) for name in caps
        }
        if all(group_sizes[name] < cap for name, cap in caps.items()):
            retained.append(article)
    return retained[:K]


@pytest.fixture(scope="module", params=["popular", "repurchase", "itemcf", "product2vec"])
def unconstrained(request, data, tmp_path_factory):
    """A project, and with no rules: each customer's whole order, the refill's, and a00's neighbours."""
    shop = hmrec.Project(data, tmp_path_factory.mktemp("out"), config="", recipe=request.param, **FAST_SETTINGS)
    result = shop.build(k=len(ARTICLES))
    orders_by_customer = defaultdict(list)
    for customer, article, source in (
        result.recommendations.order("customer_id, rank").select("customer_id, article_id, source").fetchall()
    ):
        orders_by_customer[customer] += [article] if source != "refill" else []
    return (
        shop,
        orders_by_customer,
        fetch_column(result.recommend(), "article_id"),
        fetch_column(result.similar("a00", 60), "article_id"),
    )


@pytest.mark.parametrize("seed", mark_slow_after(1, range(3)))
def test_lists_are_the_best_that_the_rules_allow(unconstrained, seed):
    shop, orders_by_customer, refill, neighbours = unconstrained
    rules, eligible = generate_rules(seed)
    result = shop.build(k=K, rules=rules)
    bought, lists = list_excluded(rules), collect_lists(result)
    depth = len(ARTICLES) if shop.settings.recipe == "repurchase" else 4 * K
    for customer in CUSTOMERS:
        allowed = eligible - bought[customer]
        offered = [article for article in orders_by_customer[customer] if article in allowed][:depth]
        fallback_scores = [article for article in refill if article in allowed]
        assert lists[customer] == apply_caps(offered + fallback_scores, rules["max_per"]), customer
        assert len(lists[customer]) == K
    for rows, order in ((result.recommend(), refill), (result.similar("a00"), neighbours)):
        assert fetch_column(rows, "article_id") == apply_caps(
            [member for member in order if member in eligible], rules["max_per"]
        )
    check_basket(result, rules, eligible)
    assert not [node for node in result.run["nodes"] if node["name"] in TRAINED_MODELS and node["status"] == "ran"]


def check_basket(result, rules, eligible):
    basket = sorted(eligible)[:2]
    offered = fetch_column(result.recommend(basket=basket), "article_id")
    assert len(offered) == K
    assert set(offered) <= eligible - set(basket if rules["exclude_bought"] else [])
    assert apply_caps(offered, rules["max_per"]) == offered


@pytest.mark.slow
def test_ranker_keeps_the_rules_stays_personal_and_is_trained_once(shop):
    for seed in range(3):
        rules, eligible = generate_rules(seed)
        result = shop.build(recipe="ranker", k=K, rules=rules)
        bought, lists = list_excluded(rules), collect_lists(result)
        for customer, articles in lists.items():
            assert len(articles) == K
            assert set(articles) <= eligible - bought[customer]
            assert apply_caps(articles, rules["max_per"]) == articles
        fitting = Counter(
            ARTICLES[articles[0]]["category"] == get_preferred_category(member) for member, articles in lists.items()
        )
        assert fitting[True] > 2 * fitting[False]
        check_basket(result, rules, eligible)
        assert seed == 0 or not list_computed_nodes() & TRAINED_MODELS


def test_fewer_eligible_articles_than_k_are_all_listed_with_a_notice(data, warm_cache):
    Path("allow.txt").write_text("a01\na02\na99\n")
    completed = run_cli(f"build {data} --recipe repurchase --set rules.allow=allow.txt")
    assert "160 lists have fewer than 12 articles" in completed.stderr
    assert "1 of the 3 ids in rules.allow are not articles of this shop, such as 'a99'" in completed.stderr
    assert {frozenset(articles) for articles in collect_lists(hmrec.Result()).values()} == {frozenset(["a01", "a02"])}


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        ("where=color = 'red'", "rules.where (color = 'red'): Binder Error"),
        ("where=colour = ", "rules.where (colour = ): Parser Error"),
        ("max_per.color=1", "rules.max_per.color: there is no such column. Did you mean 'colour'?"),
    ],
)
def test_invalid_rule_error_lists_the_catalogue_columns(data, rule, message):
    completed = run_cli(f'build {data} --set "rules.{rule}"', status=2)
    assert message in completed.stderr
    assert "columns are article_id, name, product, category, product_code, colour, margin." in completed.stderr


def test_condition_that_fails_on_the_rows_names_the_setting(data):
    assert "rules.where" in run_cli(f"build {data} --recipe popular --set 'rules.where=name = 5'", status=1).stderr


def test_two_caps_fill_a_list_from_any_depth_of_the_refill():
    variants = [(f"v{product}.{size}", product, product % 2) for product in range(20) for size in range(30)]
    write_csv("shop/articles.csv", "article_id,product,category", variants)
    sales = [("ann", article, "2024-01-01") for article, product, _ in variants for _ in range(20 - product)]
    result = hmrec.Project(write_orders("shop/orders.csv", sales).parent).build(
        recipe="popular", rules={"max_per": {"product": 1, "category": 6}}
    )
    assert collect_lists(result) == {"ann": [f"v{product}.0" for product in range(12)]}
    assert result.run["notices"] == []


def test_audit_of_full_lists_holds_under_caps(shop):
    path = shop.eject("ranked_lists")
    path.write_text(path.read_text().replace("order by customer", "where rank < 3 order by customer"))
    with pytest.raises(hmrec.HmrecError, match="lists are short"):
        shop.build(rules={"max_per": {"product": 1}})


def test_small_stock_change_in_a_large_shop_reuses_the_scores(shop):
    def build(where):
        result = shop.build(recipe="ranker", **{"ranker.breadth": 0.9, "rules.where": where})
        return collect_lists(result), {node["name"] for node in result.run["nodes"] if node["status"] == "ran"}

    before, _ = build("true")
    after, ran = build("article_id != 'a10'")
    assert "ranker_scores" not in ran
    assert any("a10" in articles for articles in before.values())
    for customer, articles in after.items():
        assert len(articles) == 12
        assert articles[:11] == [article for article in before[customer] if article != "a10"][:11]
    assert "ranker_scores" in build("category != 'tea'")[1]


def test_ranker_promotes_unsold_articles_by_taste_and_explains_it(data, warm_cache):
    catalogue = (data / "articles.csv").read_text()
    arrivals = "".join(f'new_{kind},"{kind} 99, red",n_{kind},{kind},red,10\n' for kind in ("tea", "toys"))
    Path("articles.csv").write_text(catalogue + arrivals)
    run_cli(
        f"build {data}/orders.csv --articles articles.csv -k 6 --set rules.max_repeats=2 --set ranker.periods=2 "
        "--set 'rules.promote.arrivals.where=days_on_sale = 0' --set rules.promote.arrivals.count=1"
    )
    with hmrec.Result() as result:
        promoted = dict(
            result.sql("select customer_id, article_id from recommendations where source = 'arrivals'").fetchall()
        )
        repeats = "from recommendations semi join history using (customer_id, article_id)"
        assert max(result.sql(repeats).aggregate("count(*)", "customer_id").fetchall()) == (2,)
        assert {len(articles) for articles in collect_lists(result).values()} == {6}
        assert "arrivals" in str(result.explain("c000", promoted["c000"]))
    for kind, remainder in (("tea", 0), ("toys", 1)):
        actual = Counter(article for customer, article in promoted.items() if int(customer[1:]) % 4 == remainder)
        assert actual[f"new_{kind}"] > 0.8 * actual.total()


def test_only_what_is_in_stock_is_allowed(shop):
    write_csv("stock.csv", "article_id,stock", [("a01", 3), ("a02", 0), ("a03", 1)])
    lists = collect_lists(shop.build(rules={"allow": "stock.csv"}))
    assert {frozenset(articles) for articles in lists.values()} == {frozenset(["a01", "a03"])}
