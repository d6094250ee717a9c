-- A score after a positive factor: a factor above 1 raises it, whatever its sign.
create macro boost_score(score, factor) as if(score < 0, score / factor, score * factor)
