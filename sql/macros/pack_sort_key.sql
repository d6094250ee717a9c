-- One double that sorts as `score desc, article asc` does, for a float score and an article code under 2^26. The
-- article goes into the bits that a double has beyond a float's, so `sort_key::float` gives the score back.
create macro pack_sort_key(score, article) as score::double - (abs(score::double) + 1e-60) * article * pow(2, -51)
