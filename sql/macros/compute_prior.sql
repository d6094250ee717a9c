-- The ranker's prior: the logarithm of the weighted sum of a candidate's chances. Both are structs with these fields.
create macro compute_prior(chances, weights) as ln(
    chances.repeat * weights.repeat
    + chances.staple * weights.staple
    + chances.best_seller * weights.best_seller
    + chances.learned * weights.learned
    + chances.learned_best * weights.learned_best
    + chances.successor * weights.successor
    + chances.viewed * weights.viewed
    + chances.proposed * weights.proposed
)::float
