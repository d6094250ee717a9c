-- The best allowed articles of each source that has one list for the shop or for each segment, for each customer.
-- kind: view
{% from 'serving/_filters.sql' import keep_allowed with context %}
with members as (
    select
        customer,
        segment,
        breadth as _breadth,
        true as _everyone
    from {{ ref('customer_breadth') }}
),

repeated as (
    select
        0 as customer,
        0 as article,
        '' as source,
        0::float as score,
        0 as rank
    where false
    {% for source in models('candidates') if source.key and 'customer' not in source.key %}
    union all
    select
        customer,
        article,
        {{ source.name }} as source,
        score,
        _rank
    from (
        select
            {{ source.key | columns }},
            score::float as score,
            row_number() over (
                partition by {{ source.key | reject('eq', 'article') | columns or true }}
                order by score::float desc, article asc
            ) as _rank,
            true as _everyone
        from {{ ref(source.name) }}
        semi join {{ ref('candidate_articles') }} using (article)
        where not isnan(score::float)
        qualify _rank <= {{ source.places }} * (select greatest(max(members._breadth), 1) from members)
    )
    natural join members
    where _rank <= greatest({{ source.places }} * _breadth, least({{ source.places }}, {{ k }}))
    {% endfor %}
)

from {{ keep_allowed('repeated' | sql) }}
