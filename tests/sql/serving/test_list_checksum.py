CODES = {
    "customer_codes": "customer customer_id: 0 'ann' | 1 'bob'",
    "article_codes": "article article_id: 0 'hat' | 1 'cap'",
}


def test_checksum_depends_on_ids_and_ranks_but_not_on_codes(rows):
    def compute_checksum(slots, **codes):
        return rows("list_checksum", recommendations=f"customer rank article: {slots}", **CODES | codes)

    original = compute_checksum("0 1 0 | 0 2 1 | 1 1 1")
    assert compute_checksum("1 1 0 | 0 1 1 | 0 2 0", article_codes="article article_id: 1 'hat' | 0 'cap'") == original
    assert compute_checksum("0 1 1 | 0 2 0 | 1 1 1") != original
    assert compute_checksum("1 1 0 | 1 2 1 | 0 1 1") != original
