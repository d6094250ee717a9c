"""The size and calendar of the full H&M data."""

import numpy as np

from hmrec.demo.arrays import Floats, Ints

ROWS = 31_788_324
CUSTOMERS = 1_371_980
ARTICLES = 105_542
PRODUCTS = 47_224
DAYS = 734
FIRST_DAY = np.datetime64("2018-09-20")

MIDSUMMER = 284  # 1 July 2019, in days from FIRST_DAY
SALE_DAYS = frozenset(
    day + 364 * year
    for year in (0, 1)
    for first, length in ((64, 2), (97, 7), (272, 10))  # Black Friday, after Christmas, late June
    for day in range(first, first + length)
)


def compute_season(day: Ints | int) -> Floats:
    """Return 1 at midsummer, -1 at midwinter."""
    return np.asarray(np.cos(2 * np.pi * (day - MIDSUMMER) / 365.25))


def compute_traffic() -> Floats:
    """Return each day's share of all visits."""
    day = np.arange(DAYS)
    thursday_to_wednesday = np.array([1.1, 1.0, 1.1, 0.9, 0.9, 0.95, 1.05])
    visits = thursday_to_wednesday[day % 7] * (1 + 0.08 * compute_season(day)) * (1 - 0.18 * day / DAYS)
    visits[list(SALE_DAYS)] *= 1.5
    return np.asarray(visits / visits.sum())
