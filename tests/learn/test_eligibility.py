"""The compiled test of the rules about customers."""

import numpy as np
import pyarrow as pa

from hmrec.learn.eligibility import build_eligibility, is_eligible


def test_pair_needs_an_allowed_class_and_no_excluded_group():
    articles, customers = np.arange(20, 0, -1, dtype=np.int32), np.array([9, -1, 4], np.int32)
    customer_classes = {-1: -1, 4: 4, 9: 4, 11: 11}
    allowed = {(1, -1, 0), (1, -1, 10), (1, 4, 3), (1, 4, 9), (1, 4, 1), (1, 11, 5), (0, 4, 2)}
    excluded = {(9, 7), (9, 0), (9, 4), (11, 1), (-1, 5)}
    eligibility = build_eligibility(
        customers,
        articles,
        1,
        pa.table({"article": range(25), "article_class": np.arange(25) % 11, "bought_group": np.arange(25) // 2}),
        pa.table({"customer": list(customer_classes), "customer_class": list(customer_classes.values())}),
        pa.table(list(zip(*allowed, strict=True)), names=["pool", "customer_class", "article_class"]),
        pa.table(list(zip(*excluded, strict=True)), names=["customer", "bought_group"]),
    )
    for row, customer in enumerate(customers):
        for column, article in enumerate(articles):
            is_allowed = (1, customer_classes[customer], article % 11) in allowed
            assert is_eligible(eligibility, row, column) == (is_allowed and (customer, article // 2) not in excluded)
