"""Generates the purchases, one day at a time.

Every purchase is a draw, in proportion to the day's demand, from a range of the catalogue: all of it,
one style, one product or one article. The customer's preferences, history and basket decide the range.
"""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from hmrec.demo import dimensions
from hmrec.demo.arrays import Floats, Ints, compute_offsets, forward_fill_indices
from hmrec.demo.catalogue import Catalogue
from hmrec.demo.customers import Customers
from hmrec.demo.visits import Visits

COLUMNS = ("t_dat", "customer_id", "article_id", "price", "sales_channel_id")

PREFERENCE_SHARES = (0.38, 0.2, 0.12)  # of first choices; the rest come from anywhere in the shop
# The probability of repeating a purchase: immediately after it, and in the limit.
SAME_ARTICLE_RATES = (0.11, 0.008)
SAME_PRODUCT_RATES = (0.05, 0.022)
REPURCHASE_DECAY_DAYS = 12
# Of a basket's later rows, the shares that follow from an earlier one.
PARTNER_SHARE, OTHER_COLOUR_SHARE, DUPLICATE_SHARE = 0.10, 0.08, 0.07


class _ArticleSampler:
    """Samples articles in proportion to one day's demand."""

    def __init__(self, rng: np.random.Generator, catalogue: Catalogue, day: int) -> None:
        self._rng = rng
        self._catalogue = catalogue
        self._cumulative_demand: Floats = np.concatenate([[0], np.cumsum(catalogue.compute_demand(day))])

    def sample_range(self, start: Ints, stop: Ints, fallback: Ints) -> Ints:
        """Sample an article from each range `start` to `stop`, or take `fallback` if none in it is on sale."""
        low, high = self._cumulative_demand[start], self._cumulative_demand[stop]
        sampled = np.searchsorted(
            self._cumulative_demand, low + (high - low) * self._rng.random(len(low)), side="right"
        )
        return np.where(high > low, np.minimum(sampled, stop) - 1, fallback)

    def sample_product(self, product: Ints, fallback: Ints) -> Ints:
        offsets = self._catalogue.product_offsets
        return self.sample_range(offsets[product], offsets[product + 1], fallback)

    def sample_catalogue(self, count: int) -> Ints:
        first = np.zeros(count, dtype=np.int64)
        return self.sample_range(first, first + len(self._catalogue.product), first)


class PurchaseGenerator:
    """Fills the visits with articles, and records each customer's history."""

    def __init__(self, rng: np.random.Generator, catalogue: Catalogue, customers: Customers, visits: Visits) -> None:
        self._rng = rng
        self._catalogue = catalogue
        self._customers = customers
        self._visits = visits
        self._first_row = compute_offsets(customers.row_counts)
        self._article_of_row = np.zeros(self._first_row[-1], dtype=np.int32)
        self._day_of_row = np.repeat(visits.day.astype(np.int16), np.diff(visits.row_offsets))

    def generate_days(self) -> Iterator[pa.Table]:
        """Yield each day's rows of transactions_train.csv."""
        by_day = np.argsort(self._visits.day.astype(np.int16), kind="stable")
        offsets = compute_offsets(np.bincount(self._visits.day, minlength=dimensions.DAYS))
        for day in range(dimensions.DAYS):
            yield self._generate_day(day, by_day[offsets[day] : offsets[day + 1]])

    def _generate_day(self, day: int, visit: Ints) -> pa.Table:
        start = self._visits.row_offsets[visit]
        size = self._visits.row_offsets[visit + 1] - start
        visitor = self._visits.customer[visit]
        customer, basket_start = np.repeat(visitor, size), np.repeat(start, size)
        position = np.arange(len(customer)) - np.repeat(compute_offsets(size)[:-1], size)

        sampler = _ArticleSampler(self._rng, self._catalogue, day)
        article = self._sample_by_preference(sampler, customer)
        self._apply_repurchases(sampler, article, day, basket_start, basket_start - self._first_row[customer])
        article = self._complete_baskets(sampler, article, position)
        self._article_of_row[basket_start + position] = article

        online = self._rng.random(len(visit)) < self._customers.online_probability[visitor]
        columns = [
            np.full(len(customer), dimensions.FIRST_DAY + np.timedelta64(day, "D")),
            self._customers.table["customer_id"].take(customer),
            self._catalogue.table["article_id"].take(article),
            self._catalogue.compute_prices(article, day),
            np.repeat(1 + online, size),
        ]
        return pa.table(columns, names=COLUMNS)

    def _sample_by_preference(self, sampler: _ArticleSampler, customer: Ints) -> Ints:
        article = sampler.sample_catalogue(len(customer))
        preference = np.searchsorted(np.cumsum(PREFERENCE_SHARES), self._rng.random(len(customer)))
        is_preferred = preference < len(PREFERENCE_SHARES)
        style = self._customers.preferred_styles[customer[is_preferred], preference[is_preferred]]
        offsets = self._catalogue.style_offsets
        article[is_preferred] = sampler.sample_range(offsets[style], offsets[style + 1], article[is_preferred])
        return article

    def _apply_repurchases(
        self, sampler: _ArticleSampler, article: Ints, day: int, basket_start: Ints, history_length: Ints
    ) -> None:
        """Replace some entries of `article` by a recent purchase, in the same colour or in any."""
        rows_back = self._rng.geometric(0.2, len(article))
        returning = np.flatnonzero(history_length > 0)
        earlier = basket_start[returning] - 1 - (rows_back[returning] - 1) % history_length[returning]
        bought = self._article_of_row[earlier].astype(np.int64)
        recency = np.exp((self._day_of_row[earlier] - day) / REPURCHASE_DECAY_DAYS)

        def sample_repeats(initial_rate: float, final_rate: float) -> Ints:
            return np.flatnonzero(self._rng.random(len(returning)) < final_rate + (initial_rate - final_rate) * recency)

        repeats = sample_repeats(*SAME_PRODUCT_RATES)
        article[returning[repeats]] = sampler.sample_product(
            self._catalogue.product[bought[repeats]], article[returning[repeats]]
        )
        repeats = sample_repeats(*SAME_ARTICLE_RATES)
        article[returning[repeats]] = sampler.sample_range(
            bought[repeats], bought[repeats] + 1, article[returning[repeats]]
        )

    def _complete_baskets(self, sampler: _ArticleSampler, article: Ints, position: Ints) -> Ints:
        """Make some rows the partner, a colour or an exact copy of an earlier row of their basket."""
        draw = np.where(position > 0, self._rng.random(len(position)), 1)
        kind = np.searchsorted(np.cumsum([PARTNER_SHARE, OTHER_COLOUR_SHARE, DUPLICATE_SHARE]), draw)
        partner, other_colour, duplicate = kind == 0, kind == 1, kind == 2
        product = self._catalogue.product[article[forward_fill_indices(kind == 3)]]
        article[partner] = sampler.sample_product(self._catalogue.partner[product[partner]], article[partner])
        article[other_colour] = sampler.sample_product(product[other_colour], article[other_colour])
        return article[forward_fill_indices(~duplicate)]
