-- Each article with the built-in feature groups whose key is the article, so that a candidate needs one join for all.
select *
from (select article from {{ ref('known_articles') }})
left join (
    from {{ ref('articles') }}
    union all by name
    select
        article,
        product,
        category,
        department
    from {{ ref('unsold_demand') }}
) using (article)
{% for group in models('features') | rejectattr('own') | selectattr('key', 'eq', ('article',)) %}
left join {{ ref(group.name) }} using (article)
{% endfor %}
