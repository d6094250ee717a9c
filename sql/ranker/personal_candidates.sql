-- The best allowed articles of each source that scores articles for each customer.
-- kind: view
{% from 'serving/_filters.sql' import keep_allowed with context %}
select
    0 as customer,
    0 as article,
    '' as source,
    0::float as score,
    0 as rank
where false
{% for source in models('candidates') if 'customer' in (source.key or ['customer'])
    and (source.own or source.name != 'learned_neighbours') %}
union all
select
    customer,
    article,
    {{ source.name }} as source,
    score::float as score,
    row_number() over (partition by customer order by score::float desc, article asc) as _rank
from {{ keep_allowed(ref(source.name)) }}
inner join (select
    customer,
    breadth as _breadth
from {{ ref('customer_breadth') }}) using (customer)
where
    not isnan(score::float)
    -- As a semi join, this would put the source's rows into the hash table and not the articles.
    and (article in (select allowed.article from {{ ref('candidate_articles') }} as allowed)) is true
qualify _rank <= ceil({{ source.places }} * _breadth)
{% endfor %}
