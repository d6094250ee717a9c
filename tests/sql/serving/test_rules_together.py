"""Random shops under random sets of all the rules, against a reference in plain Python."""

import random
from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path

import pytest
from shops import write_csv

import hmrec

RECIPE = """select customer, article, (catalogue.margin * 7 + history.age * 3) % 23 - 8 as score
from (select customer, article, min(age) as age from {{ ref('customer_history') }} group by all) as history
inner join {{ ref('catalogue') }} as catalogue using (article)
union all
select customer, article, (customer * 5 + article * 3) % 17 - 8.5 as score
from {{ ref('customers') }} cross join {{ ref('known_articles') }}
anti join {{ ref('customer_history') }} using (customer, article)
where customer % 3 = 1 and (customer + article) % 4 > 0
"""
CONDITIONS = {
    "margin >= 7": lambda article, customer: article["margin"] >= 7,
    "margin >= 3": lambda article, customer: article["margin"] >= 3,
    "colour != customer.dislike": lambda article, customer: customer.get("dislike") not in (None, article["colour"]),
    "margin <= coalesce(customer.budget, 6)": lambda article, customer: article["margin"] <= customer.get("budget", 6),
}
CAPS = [{"colour": 2}, {"brand": 1}, {"colour": 3, "brand": 2}, {"tags": 2}, {"tags": 3, "product": 1}]


@dataclass
class Shop:
    articles: dict
    customers: dict
    purchases: dict
    """Each customer's articles, with the age of the purchase in days."""
    scores: dict
    """Each customer's (article, score) pairs without rules, by article code."""
    popularity: dict
    refill: list
    project: hmrec.Project


def generate_shop(generator, article_count):
    articles = {
        f"a{number:03}": {
            "colour": generator.choice("rrgb"),
            "brand": generator.choice(["v", "w", "x", "y", "z", ""]),
            "product": f"p{generator.randrange(article_count // 2)}",
            "tags": ", ".join(generator.sample(["Sale", "Gift", "New", "Eco", "Kids"], generator.randrange(4))),
            "margin": generator.randrange(10),
        }
        for number in range(article_count)
    }
    customers = {f"c{n}": {"dislike": generator.choice("rgb"), "budget": generator.randint(2, 9)} for n in range(4, 34)}
    purchases = {
        f"c{number}": {article: generator.randint(1, 14) for article in generator.sample(sorted(articles), size)}
        for number, size in enumerate([article_count - 2, *generator.choices(range(1, 9), k=29)])
    }
    lines = [(c, article, f"2024-01-{15 - age:02}") for c, ages in purchases.items() for article, age in ages.items()]
    write_csv("shop/orders.csv", "customer_id,article_id,date", lines)
    write_csv(
        "shop/articles.csv",
        "article_id,colour,brand,product,tags,margin",
        ([article, *row.values()] for article, row in articles.items()),
    )
    write_csv("shop/customers.csv", "customer_id,dislike,budget", ([c, *row.values()] for c, row in customers.items()))
    Path("sql/recipes").mkdir(parents=True)
    Path("sql/recipes/signed.sql").write_text(RECIPE)
    project = hmrec.Project("shop", recipe="signed", cutoff="2024-01-15")
    with project.build(k=article_count) as result:
        scores = defaultdict(list)
        query = """select customer_id, article_id, score from coded.recommendations
            join coded.customer_codes using (customer) join coded.article_codes using (article)
            where source = 'signed' order by article"""
        for customer, article, score in result.sql(query).fetchall():
            scores[customer].append((article, score))
        popularity = dict(result.sql("select article_id, popularity from popularity").fetchall())
        query = "select article_id from article_codes order by sale_order nulls last, article_id"
        refill = [article for (article,) in result.sql(query).fetchall()]
    return Shop(articles, customers, purchases, scores, popularity, refill, project)


def generate_rules(generator, shop, k):
    """Return random settings, and the denied articles and sent pairs in their files."""
    sent = {
        (customer, generator.choice(sorted(shop.articles))) for customer in generator.sample(sorted(shop.purchases), 9)
    }
    write_csv("sent.csv", "customer_id,article_id", sent)
    denied = generator.sample(sorted(shop.articles), 2)
    Path("deny.txt").write_text("\n".join(denied))
    promotions = {
        name: {"where": generator.choice(list(CONDITIONS)), "count": generator.randint(1, 3)}
        for name in ["first", "second"][: generator.randint(1, 2)]
    }
    free_ranks = generator.sample(range(1, k + 1), min(k, 6))
    for promotion in promotions.values():
        if generator.random() < 0.5:
            promotion["ranks"] = [free_ranks.pop() for _ in range(generator.randint(1, min(promotion["count"], 2)))]
    options = {
        "deny": (0.5, "deny.txt"),
        "exclude_sent": (0.5, ["sent.csv"]),
        "exclude_bought": (0.3, generator.choice([True, 5])),
        "max_repeats": (0.5, generator.randint(0, 3)),
        "max_per": (0.7, generator.choice(CAPS)),
        "promote": (0.6, promotions),
        "where": (0.4, generator.choice(list(CONDITIONS)[1:])),
        "within_bought": (0.4, generator.choice(["brand", "tags", "colour"])),
        "bought_by": (0.5, generator.choice(["product", "brand"])),
        "boost": (0.4, "pow(2, margin % 3 - 1)"),
        "refill": (0.25, False),
    }
    rules = {name: value for name, (probability, value) in options.items() if generator.random() < probability}
    return rules, set(denied if "deny" in rules else []), sent if "exclude_sent" in rules else set()


class Reference:
    """One customer's list, by the manual's description of each rule."""

    def __init__(self, shop, customer, rules, k):
        self.shop, self.customer, self.rules, self.k = shop, customer, rules, k
        self.ages = shop.purchases.get(customer, {})

    def get_values(self, article, column):
        return set(filter(None, self.shop.articles[article][column].split(", ")))

    def get_purchase_age(self, article):
        """Return the days since the last purchase that counts as one of `article`, or None."""
        column = self.rules.get("bought_by")
        ages = [
            age
            for bought, age in self.ages.items()
            if bought == article or (column and self.get_values(bought, column) & self.get_values(article, column))
        ]
        return min(ages, default=None)

    def meets_condition(self, article, condition):
        return CONDITIONS[condition](self.shop.articles[article], self.shop.customers.get(self.customer, {}))

    def is_allowed(self, article):
        days = {True: 99, False: 0, 5: 5}[self.rules.get("exclude_bought", False)]
        if (age := self.get_purchase_age(article)) and (age <= days or self.rules.get("max_repeats") == 0):
            return False
        if column := self.rules.get("within_bought"):
            values = {value for bought in self.ages for value in self.get_values(bought, column)}
            if values and not values & self.get_values(article, column):
                return False
        return "where" not in self.rules or self.meets_condition(article, self.rules["where"])

    def fits_caps(self, articles):
        for column, cap in self.rules.get("max_per", {}).items():
            counts = Counter(value for article in articles for value in self.get_values(article, column))
            if max(counts.values(), default=0) > cap:
                return False
        repeat_count = sum(self.get_purchase_age(article) is not None for article in articles)
        return repeat_count <= self.rules.get("max_repeats", self.k)

    def boost_score(self, article, score):
        factor = 2 ** (self.shop.articles[article]["margin"] % 3 - 1) if "boost" in self.rules else 1
        return score / factor if score < 0 else score * factor

    def rank_articles(self, removed):
        """Return the allowed articles with a score, and the allowed refill, each best first."""
        pairs = sorted(self.shop.scores[self.customer], key=lambda pair: -self.boost_score(*pair))
        refill = sorted(
            self.shop.refill,
            key=lambda article: (
                -self.boost_score(article, self.shop.popularity.get(article, 0)),
                -self.boost_score(article, 1),
            ),
        )
        allowed = {article for article in self.shop.articles if article not in removed and self.is_allowed(article)}
        scored = [article for article, _ in pairs if article in allowed]
        return scored, [article for article in refill if article in allowed and article not in scored]

    def build_list(self, removed):
        scored, refill = self.rank_articles(removed)
        has_refill, order, retained, pinned = self.rules.get("refill", True), scored + refill, [], {}
        if not (scored or has_refill):
            return []
        for promotion in self.rules.get("promote", {}).values():
            pool = [article for article in order if self.meets_condition(article, promotion["where"])]
            met_count = 0 if "ranks" in promotion else len(set(pool) & set(retained))
            taken = self.take_articles(retained, pool, promotion["count"] - met_count)
            pinned |= dict(zip(sorted(promotion.get("ranks", [])), taken, strict=False))
        self.take_articles(retained, order if has_refill else scored, self.k)
        articles = [article for article in order if article in retained and article not in pinned.values()]
        for rank in sorted(pinned):
            articles.insert(rank - 1, pinned[rank])
        return articles

    def take_articles(self, retained, offered, count):
        taken = []
        for article in offered:
            if (
                len(taken) < count
                and len(retained) < self.k
                and article not in retained
                and self.fits_caps([*retained, article])
            ):
                retained.append(article)
                taken.append(article)
        return taken


@pytest.mark.parametrize(("seed", "article_count", "max_k"), [(0, 12, 7), (1, 40, 7), (2, 300, 6), (3, 150, 80)])
def test_lists_match_the_reference_under_random_rules(seed, article_count, max_k):
    generator = random.Random(seed)
    shop = generate_shop(generator, article_count)
    for _ in range(4):
        k = generator.randint(4, max_k)
        rules, denied, sent = generate_rules(generator, shop, k)
        lists = defaultdict(list)
        with shop.project.build(k=k, rules=rules, shards=generator.randint(1, 2)) as result:
            for customer, article in result.sql(
                "select customer_id, article_id from recommendations order by rank"
            ).fetchall():
                lists[customer].append(article)
        for customer in shop.purchases | shop.customers:
            removed = denied | {article for recipient, article in sent if recipient == customer}
            assert lists[customer] == Reference(shop, customer, rules, k).build_list(removed), (customer, k, rules)
