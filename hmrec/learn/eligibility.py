"""The rules about customers, as arrays that a compiled search can test one pair against."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from hmrec.learn.arrays import Codes, factorize_codes, find_indexes, get_codes
from hmrec.learn.compiled import compile_leaf


class Eligibility(NamedTuple):
    """A row is an index into a search's customers, and a column an index into its articles."""

    row_classes: Codes
    column_classes: Codes
    allowed_bits: NDArray[np.uint8]
    """One bit for each customer class and article class."""
    column_groups: Codes
    group_offsets: NDArray[np.int64]
    excluded_groups: Codes
    """Sorted within each row's range in `group_offsets`."""


def build_eligibility(
    customers: Codes,
    articles: Codes,
    pool: int,
    article_classes: pa.Table,
    customer_classes: pa.Table,
    allowed_classes: pa.Table,
    excluded_groups: pa.Table,
) -> Eligibility:
    """Index the four models by the rows `customers` and the columns `articles` of a search in `pool`."""
    article_rows = find_indexes(articles, get_codes(article_classes, "article"))
    customer_rows = find_indexes(customers, get_codes(customer_classes, "customer"))
    article_class_codes, column_classes = factorize_codes(get_codes(article_classes, "article_class")[article_rows])
    customer_class_codes, row_classes = factorize_codes(get_codes(customer_classes, "customer_class")[customer_rows])

    class_rows = find_indexes(get_codes(allowed_classes, "customer_class"), customer_class_codes)
    class_columns = find_indexes(get_codes(allowed_classes, "article_class"), article_class_codes)
    is_used = (get_codes(allowed_classes, "pool") == pool) & (class_rows >= 0) & (class_columns >= 0)
    class_rows, class_columns = class_rows[is_used], class_columns[is_used]
    allowed_bits = np.zeros((len(customer_class_codes), len(article_class_codes) // 8 + 1), np.uint8)
    np.bitwise_or.at(allowed_bits, (class_rows, class_columns // 8), (1 << class_columns % 8).astype(np.uint8))

    rows, groups = (
        find_indexes(get_codes(excluded_groups, "customer"), customers),
        get_codes(excluded_groups, "bought_group"),
    )
    order = np.lexsort((groups, rows))
    group_offsets = np.searchsorted(rows[order], np.arange(len(customers) + 1))
    column_groups = get_codes(article_classes, "bought_group")[article_rows]
    return Eligibility(row_classes, column_classes, allowed_bits, column_groups, group_offsets, groups[order])


def exclude_own_groups(row_groups: Codes, column_groups: Codes) -> Eligibility:
    """Return the eligibility under which a row may have any column that is not of its own group."""
    row_classes, column_classes = np.zeros_like(row_groups), np.zeros_like(column_groups)
    offsets = np.arange(len(row_groups) + 1)
    # The copies are writable, like the arrays of `build_eligibility`, so numba compiles one signature.
    return Eligibility(
        row_classes, column_classes, np.ones((1, 1), np.uint8), column_groups.copy(), offsets, row_groups.copy()
    )


@compile_leaf
def is_eligible(eligibility: Eligibility, row: int, column: int) -> bool:
    """Return True if the article's class is allowed for the customer and its group is not excluded."""
    article_class = eligibility.column_classes[column]
    if not eligibility.allowed_bits[eligibility.row_classes[row], article_class >> 3] >> (article_class & 7) & 1:
        return False
    group = eligibility.column_groups[column]
    low, high = eligibility.group_offsets[row], eligibility.group_offsets[row + 1]
    while low < high:
        middle = (low + high) // 2
        if eligibility.excluded_groups[middle] == group:
            return False
        low, high = (middle + 1, high) if eligibility.excluded_groups[middle] < group else (low, middle)
    return True
