-- The rows of a file of recommendations, with the ids as the log spells them. In delimited text, an
-- export escapes formulas.
select
    folded_id(if({{ is_delimited }}, without_apostrophe(customer_id), customer_id)) as customer_id,
    rank,
    if({{ is_delimited }}, without_apostrophe(article_id), article_id) as article_id,
    case when {{ has_holdout }} then is_set(holdout) end as is_holdout,
    error
from ({{ lists }})
