"""Generates each customer's visits: their days and basket sizes."""

from dataclasses import dataclass

import numpy as np

from hmrec.demo import dimensions
from hmrec.demo.arrays import Ints, compute_offsets, forward_fill_indices

FOLLOW_UP_SHARE = 0.1  # of visits: these occur within days of another
FOLLOW_UP_DAYS = 6


@dataclass(frozen=True)
class Visits:
    """One entry per customer and day of purchase, in that order. Rows are numbered in the same order."""

    customer: Ints
    day: Ints
    row_offsets: Ints


def generate_visits(rng: np.random.Generator, row_counts: Ints) -> Visits:
    """Split each customer's rows into baskets, and give each basket a day."""
    row_offsets = compute_offsets(row_counts)
    new_basket_probability = (0.36 * np.maximum(row_counts, 1) ** -0.08).astype(np.float32)
    is_basket_start = rng.random(row_offsets[-1], dtype=np.float32) < np.repeat(new_basket_probability, row_counts)
    is_basket_start[row_offsets[:-1][row_counts > 0]] = True
    first_row = np.flatnonzero(is_basket_start)
    customer = np.searchsorted(row_offsets, first_row, side="right") - 1

    key = np.sort(customer * dimensions.DAYS + _sample_days(rng, customer, row_counts))
    is_distinct = np.diff(key, prepend=-1) > 0  # baskets of one day merge
    return Visits(
        customer=customer[is_distinct],
        day=key[is_distinct] % dimensions.DAYS,
        row_offsets=np.append(first_row[is_distinct], row_offsets[-1]),
    )


def _sample_days(rng: np.random.Generator, customer: Ints, row_counts: Ints) -> Ints:
    """Sample each visit's day within its customer's active period, which grows with `row_counts`."""
    midpoint = rng.random(len(row_counts))
    duration = 0.35 * row_counts**0.4 * rng.lognormal(0, 0.7, len(row_counts))
    time = midpoint[customer] + duration[customer] * (rng.random(len(customer)) - 0.5)

    is_follow_up = (rng.random(len(customer)) < FOLLOW_UP_SHARE) & (np.diff(customer, prepend=-1) == 0)
    delay = is_follow_up * rng.exponential(FOLLOW_UP_DAYS / dimensions.DAYS, len(customer))
    time = time[forward_fill_indices(~is_follow_up)] + delay

    # Mirroring at both ends of the log keeps its first and last weeks as busy as the others.
    time = 1 - np.abs(time % 2 - 1)
    time **= (1 - 0.6 * np.exp(-row_counts / 6))[customer]  # those who have bought little tend to be newcomers
    return np.asarray(np.searchsorted(np.cumsum(dimensions.compute_traffic())[:-1], time))
