-- The allowed scores, once for each pool that the article is in for the customer.
-- column pool: 0 for all eligible articles, or a promotion's number for its own
{% from 'serving/_filters.sql' import keep_allowed with context %}
with scores as (
    select *
    from {{ ref('allowed_scores') }}
    inner join {{ ref('searched_articles') }} using (article)
)

from {{ keep_allowed('scores' | sql, 'pairs.pool' | sql) if rules.customer_columns else 'scores' | sql }}
