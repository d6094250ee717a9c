"""Generates customers, with their ages, preferred styles and numbers of purchases."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from hmrec.demo import dimensions
from hmrec.demo.arrays import Floats, Ints, apportion_total, sample_columns
from hmrec.demo.assortment import STYLES

STYLES_PER_CUSTOMER = 3
MAX_AGE = 99

# Quantiles of the rows per customer who buys at all.
_QUANTILES = (0, 0.08, 0.25, 0.5, 0.75, 0.9, 0.97, 0.99, 0.999, 0.9999, 0.99999, 1)
_ROW_COUNTS = (1, 1, 3.1, 9, 27.6, 59, 118, 185, 390, 730, 1250, 1980)
_NON_BUYER_SHARE = 0.007


@dataclass(frozen=True)
class Customers:
    """One entry per customer, in the order of their ids."""

    table: pa.Table
    row_counts: Ints
    preferred_styles: Ints  # customers x STYLES_PER_CUSTOMER, the favourite first
    online_probability: Floats  # that a visit is to the web shop


def generate_customers(rng: np.random.Generator, scale: float) -> Customers:
    count = round(dimensions.CUSTOMERS * scale)
    is_young = rng.random(count) < 0.62
    age = np.where(is_young, 16 + rng.gamma(3.2, 3.4, count), rng.normal(51, 9, count))
    years = np.clip(age, 16, MAX_AGE).astype(np.int64)
    return Customers(
        table=_build_table(rng, years),
        row_counts=_sample_row_counts(rng, count, round(dimensions.ROWS * scale)),
        preferred_styles=sample_columns(rng, _compute_style_weights(), np.repeat(years, STYLES_PER_CUSTOMER)).reshape(
            count, STYLES_PER_CUSTOMER
        ),
        online_probability=rng.beta(0.7, 0.3, count),
    )


def _sample_row_counts(rng: np.random.Generator, count: int, total: int) -> Ints:
    """Split `total` rows at evenly spaced quantiles, so that the distribution is the same at any `count`."""
    quantile = ((rng.permutation(count) + 0.5) / count - _NON_BUYER_SHARE) / (1 - _NON_BUYER_SHARE)
    weights = np.exp(np.interp(quantile, _QUANTILES, np.log(_ROW_COUNTS)))
    return apportion_total(total, np.where(quantile < 0, 0, weights))


def _compute_style_weights() -> Floats:
    typical_age = np.array([department.age + look.age_offset for department, look in STYLES])
    share = np.array([department.share for department, _ in STYLES])
    years_apart = np.arange(MAX_AGE + 1)[:, None] - typical_age
    return np.asarray(share * (0.05 + np.exp(-0.5 * (years_apart / 11) ** 2)))


def _build_table(rng: np.random.Generator, age: Ints) -> pa.Table:
    """Return the rows of customers.csv. The club and newsletter flags are independent of the preferences."""
    count = len(age)
    engagement = rng.random(count)
    postal_codes = _generate_hex_ids(rng, count // 4)
    return pa.table(
        {
            "customer_id": _generate_hex_ids(rng, count).sort(),
            "FN": pa.array(["1.0", None]).take((engagement > 0.35).astype(np.int8)),
            "Active": pa.array(["1.0", None]).take((engagement > 0.34).astype(np.int8)),
            "club_member_status": pa.array(["ACTIVE", "PRE-CREATE", "LEFT CLUB", None]).take(
                np.searchsorted([0.927, 0.995, 0.996], engagement)
            ),
            "fashion_news_frequency": pa.array(["Regularly", "Monthly", "NONE", None]).take(
                np.searchsorted([0.349, 0.35, 0.988], engagement)
            ),
            "age": pa.array(age, mask=rng.random(count) < 0.012),
            "postal_code": postal_codes.take(rng.integers(len(postal_codes), size=count)),
        }
    )


def _generate_hex_ids(rng: np.random.Generator, count: int) -> pa.Array:
    """Return `count` random strings of 64 hex digits."""
    digits = rng.bytes(32 * count).hex().encode()
    return pa.array(np.frombuffer(digits, dtype="S64")).cast(pa.string())
