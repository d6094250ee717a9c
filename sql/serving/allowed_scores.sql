-- The recipe's scores for each customer that the rules allow, after rules.boost.
-- kind: view
{% from 'serving/_filters.sql' import keep_allowed with context %}
with scores as (
    select
        customer::integer as customer,
        article::integer as article,
        score::float as score,
        coalesce(source, {{ recipe }}) as source,
        isfinite(score::float)
        and customer in (select members.customer from {{ ref('customers') }} as members)
        and article in (select eligible.article from {{ ref('eligible_articles') }} as eligible) as is_usable
    from (
        from {{ ref(recipe) }}
        union all by name
        select  -- A recipe need not name a source, and one with a single list for everybody names no customer.
            null::integer as customer,
            null::varchar as source
        where false
    )
),

allowed as (
    select * exclude (is_usable)
    from {{ keep_allowed('scores' | sql, condition='is_usable' | sql) }}
)

{% if rules.boost %}
select allowed.* replace (boost_score(allowed.score, boosts.factor)::float as score)
from allowed
inner join {{ ref('article_boosts') }} as boosts using (article)
{% else %}
from allowed
{% endif %}
