"""Customers' purchases and attributes as sorted arrays, for training the two-tower model and for scoring with it."""

import numpy as np
import pyarrow as pa

from hmrec.learn.arrays import Codes, find_indexes, get_codes
from hmrec.learn.tower_kernels import Keys

AGE_BITS = 15


def sort_histories(purchases: pa.Table, customers: Codes, articles: Codes) -> tuple[Codes, Codes, Codes]:
    """Return each distinct purchase's index in `customers`, index in `articles` and age, by customer and time.

    A purchase of an article that is not in `articles` is dropped.
    """
    max_age, article_bits = 2**AGE_BITS - 1, len(articles).bit_length()
    article_mask = 2**article_bits - 1
    article_rows = find_indexes(get_codes(purchases, "article"), articles)
    # One sort of packed integers orders by customer, time and descending article.
    keys = find_indexes(get_codes(purchases, "customer"), customers).astype(np.int64)
    keys <<= AGE_BITS
    keys |= max_age - get_codes(purchases, "age").clip(max=max_age)
    keys <<= article_bits
    keys |= article_rows ^ article_mask
    keys.sort()
    is_kept = keys >= 0
    is_kept[1:] &= keys[1:] != keys[:-1]
    keys = keys[is_kept]
    article_rows = (~keys & article_mask).astype(np.int32)
    keys >>= article_bits
    ages = max_age - (keys & max_age).astype(np.int32)
    keys >>= AGE_BITS
    return keys.astype(np.int32), article_rows, ages


def get_attribute_tokens(table: pa.Table, customers: Codes) -> Keys:
    """Return the column `tokens` of `table` as a matrix with a row for each of `customers`."""
    tokens = table["tokens"].combine_chunks().flatten().to_numpy().reshape(len(table), -1 if len(table) else 0)
    return np.asarray(tokens[find_indexes(customers, get_codes(table, "customer"))], np.uint64)
